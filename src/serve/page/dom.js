// Making elements. Strings become text nodes, so a name from a file stays text.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
  * @param {Partial<Omit<HTMLElementTagNameMap[Tag], symbol>>} properties
  * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {() => unknown} action
 */
export function button(text, action) {
  return element("button", { type: "button", onclick: () => attempt(action) }, text);
}

/**
 * @param {[string, string][]} options Each value with its text.
 * @param {string} chosen
 * @param {(value: string) => unknown} onChange
 */
export function select(options, chosen, onChange) {
  const items = options.map(([value, text]) => element("option", { value, selected: value === chosen }, text));
  const made = element("select", {}, ...items);
  made.onchange = () => attempt(() => onChange(made.value));
  return made;
}

/**
 * @param {string} text
 * @param {HTMLElement} control
 */
export function labelled(text, control) {
  control.ariaLabel = text;
  return element("label", {}, text, control);
}

/**
 * @param {string[]} header
 * @param {Child[][]} rows
 */
export function table(header, rows) {
  const head = element("tr", {}, ...header.map((name) => element("th", {}, name)));
  const body = rows.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell))));
  return element("div", { className: "scroll" }, element("table", {}, head, ...body));
}

/** @param {number | null | undefined} share */
export function percent(share) {
  return typeof share === "number" ? `${(100 * share).toFixed(share > 0.99 && share < 1 ? 2 : 1)}%` : "-";
}

/**
 * @param {number} value
 * @param {number} digits
 */
export function signed(value, digits) {
  return value.toLocaleString("en", { signDisplay: "exceptZero", minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/**
 * Does `action`, and shows why it failed unless it was abandoned.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  const box = document.getElementById("error");
  box?.replaceChildren();
  try {
    await action();
  } catch (error) {
    if (error instanceof Error && error.name !== "AbortError") box?.replaceChildren(error.message);
  }
}

/**
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/**
 * The address of a view of the page.
 * @param {string} view
 * @param {Record<string, string> | string[][]} parameters
 */
export function address(view, parameters) {
  return `#${view}?${new URLSearchParams(parameters)}`;
}
