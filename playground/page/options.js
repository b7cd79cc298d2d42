// Editing the text of a pass's options, which stays the one record of the mode and the target.

const MARKS = ["legal", "illegal", "dynamic", "recursive"];

/** @param {string} options */
function wordsOf(options) {
  return options.split(/\s+/).filter(Boolean);
}

/** @param {string} options */
export function modeOf(options) {
  return wordsOf(options)
    .findLast((word) => word.startsWith("mode="))
    ?.slice("mode=".length);
}

/**
 * @param {string} options
 * @param {string} mode
 */
export function withMode(options, mode) {
  const others = wordsOf(options).filter((word) => !word.startsWith("mode="));
  return [`mode=${mode}`, ...others].join(" ");
}

/**
 * `options` with one mark on the op called `name`, in place of any that it had.
 * @param {string} options
 * @param {string} name
 * @param {boolean} isLegal
 */
export function withMark(options, name, isLegal) {
  const words = wordsOf(options).flatMap((word) => {
    const [, key = "", list = ""] = word.match(/^(\w+)=(.*)/) ?? [];
    if (!MARKS.includes(key)) return [word];
    const kept = list.split(",").filter((item) => item.split(":")[0] !== name);
    return kept.length > 0 ? [`${key}=${kept.join(",")}`] : [];
  });
  const key = isLegal ? "legal" : "illegal";
  const last = words.findLastIndex((word) => new RegExp(`^${key}=[\\w.,]+$`).test(word));
  if (last < 0) words.push(`${key}=${name}`);
  else words[last] += `,${name}`;
  return words.join(" ");
}
