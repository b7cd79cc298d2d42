// Highlighting. It goes by the look of each token; the library's parser is the judge of the text.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

/** @param {[RegExp, string | null][]} tokens The first that matches names the style. */
function language(tokens) {
  return StreamLanguage.define({
    token(stream) {
      const found = tokens.find(([pattern]) => stream.match(pattern));
      if (!found) stream.next();
      return found?.[1] ?? null;
    },
    languageData: { commentTokens: { line: "//" } },
  });
}

/** IR, and the rules that are written in it. */
export const IR_LANGUAGE = language([
  [/^\/\/.*/, "comment"],
  [/^"(?:[^"\\]|\\.)*"?/, "string"],
  [/^%[\w$.#-]+/, "variableName"],
  [/^[@^#][\w$.-]*/, "labelName"],
  [/^(?:![\w.]+|[su]?i\d+\b|b?f\d+\b|(?:index|memref|vector|tensor)(?![\w.]))/, "typeName"],
  [
    /^(?:[a-z_]\w*(?:\.\w+)+|(?:module|return|call|rule|where|const|version|benefit)\b|=>)/,
    "keyword",
  ],
  [/^-?\d[\d.]*/, "number"],
  [/^\w+/, null],
]);

export const OPTIONS_LANGUAGE = language([
  [/^(?:--[\w-]+|[\w-]+(?==))/, "keyword"],
  [/^[\w.-]+/, null],
]);

export const HIGHLIGHTING = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.comment, class: "token-comment" },
    { tag: tags.keyword, class: "token-keyword" },
    { tag: tags.typeName, class: "token-type" },
    { tag: tags.variableName, class: "token-value" },
    { tag: [tags.string, tags.number, tags.labelName], class: "token-literal" },
  ]),
);
