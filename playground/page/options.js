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
 * The mark that a click on the op called `name` gives it. Clicks go round: legal, illegal, and no
 * mark of its own. One that would only repeat its dialect's mark is passed over.
 * @param {string} options
 * @param {string} name
 * @param {boolean} isLegal Whether it is legal now.
 * @returns {"legal" | "illegal" | undefined}
 */
export function nextMark(options, name, isLegal) {
  const [own, inherited] = [name, name.split(".")[0]].map((it) => markOf(options, it));
  if (own === "illegal" || (own === "legal" && inherited === "illegal")) return undefined;
  return isLegal ? "illegal" : "legal";
}

/**
 * @param {string} options
 * @param {string | undefined} name
 */
function markOf(options, name) {
  const lists = wordsOf(options).map(listOf);
  return lists.findLast(({ key, items }) => MARKS.includes(key) && items.some(isAbout(name)))?.key;
}

/** @param {string} word */
function listOf(word) {
  const [, key = "", list = ""] = word.match(/^(\w+)=(.*)/) ?? [];
  return { key, items: list.split(",") };
}

/** @param {string | undefined} name */
function isAbout(name) {
  return (/** @type {string} */ item) => item.split(":")[0] === name;
}

/**
 * `options` with at most one mark on the op called `name`, in place of any that it had.
 * @param {string} options
 * @param {string} name
 * @param {"legal" | "illegal" | undefined} mark
 */
export function withMark(options, name, mark) {
  const words = wordsOf(options).flatMap((word) => {
    const { key, items } = listOf(word);
    if (!MARKS.includes(key)) return [word];
    const kept = items.filter((item) => !isAbout(name)(item));
    return kept.length > 0 ? [`${key}=${kept.join(",")}`] : [];
  });
  if (!mark) return words.join(" ");
  const last = words.findLastIndex((word) => new RegExp(`^${mark}=[\\w.,]+$`).test(word));
  if (last < 0) words.push(`${mark}=${name}`);
  else words[last] += `,${name}`;
  return words.join(" ");
}
