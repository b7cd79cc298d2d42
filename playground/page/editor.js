// A CodeMirror editor: of many lines for IR and rules, or of one for options.

import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { byId } from "../../conversion/src/trace/viewer/dom.js";
import { HIGHLIGHTING, IR_LANGUAGE, OPTIONS_LANGUAGE } from "./syntax.js";

/** @import { CompletionSource } from "@codemirror/autocomplete" */
/** @import { Mark } from "./protocol.d.ts" */

/** Marks a change that the page made, and not the user. */
const LOADED = Annotation.define();

/** Line breaks become spaces, and Enter does nothing. */
const ONE_LINE = [
  OPTIONS_LANGUAGE,
  EditorView.clipboardInputFilter.of((text) => text.trim().replace(/\\?\r?\n\s*/g, " ")),
  EditorState.transactionFilter.of((change) => (change.newDoc.lines > 1 ? [] : change)),
];

export class Editor {
  #view;
  #isOneLine;

  /**
   * @param {string} id The editor goes into the element `#ID-editor`, and its text has this id.
   * @param {object} settings
   * @param {string} settings.label
   * @param {string} settings.hint What it shows while it is empty.
   * @param {boolean} [settings.isOneLine]
   * @param {CompletionSource} settings.complete
   * @param {(isPaste: boolean) => void} settings.onEdit
   */
  constructor(id, { label, hint, isOneLine, complete, onEdit }) {
    this.#isOneLine = isOneLine;
    this.#view = new EditorView({
      parent: byId(`${id}-editor`),
      extensions: [
        isOneLine ? ONE_LINE : [IR_LANGUAGE, lineNumbers(), bracketMatching()],
        HIGHLIGHTING,
        history(),
        placeholder(hint),
        autocompletion({
          override: [complete],
          icons: false,
          activateOnCompletion: ({ type }) => type === "option",
        }),
        keymap.of([{ key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ id, "aria-label": label }),
        EditorView.updateListener.of(({ transactions }) => {
          const edits = transactions.filter((it) => it.docChanged && !it.annotation(LOADED));
          if (edits.length > 0) onEdit(edits.some((it) => it.isUserEvent("input.paste")));
        }),
      ],
    });
  }

  get value() {
    return this.#view.state.doc.toString();
  }

  set value(text) {
    if (text === this.value) return;
    const insert = this.#isOneLine ? text.replace(/[\r\n]+/g, " ") : text;
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    this.#view.dispatch({ changes, annotations: LOADED.of(true) });
  }

  /**
   * Underlines the word at each mark. Its message shows on hovering.
   * @param {Mark[]} marks
   */
  mark(marks) {
    const { doc } = this.#view.state;
    const diagnostics = marks.map(({ line: number, column, is_error, message }) => {
      const line = doc.line(Math.min(Math.max(number, 1), doc.lines));
      const bytes = new TextEncoder().encode(line.text).subarray(0, Math.max(column - 1, 0));
      const start = new TextDecoder().decode(bytes).length;
      const length = line.text.slice(start).match(/^(?:[%@^!#"]?[\w$.-]+|.)/)?.[0].length ?? 0;
      const severity = is_error ? /** @type {const} */ ("error") : /** @type {const} */ ("warning");
      return { from: line.from + start, to: line.from + start + length, severity, message };
    });
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }
}
