// Making elements. Strings become text nodes, so a name from a file stays text.

import { Refusal } from "./api.js";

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
  const made = element("button", { type: "button" }, text);
  made.onclick = () => made.ariaDisabled !== "true" && action();
  return made;
}

/**
 * Unlike `disabled`, this leaves a button its focus.
 * @param {HTMLElement} control
 * @param {boolean} isEnabled
 */
export function enable(control, isEnabled) {
  control.ariaDisabled = String(!isEnabled);
}

/**
 * @param {[string, string][]} options Each value with its text.
 * @param {string} chosen
 * @param {(value: string) => unknown} onChange Returns `false` to refuse the change.
 */
export function select(options, chosen, onChange) {
  const items = options.map(([value, text]) => element("option", { value, selected: value === chosen }, text));
  const made = element("select", {}, ...items);
  made.onchange = () => {
    if (onChange(made.value) === false) made.value = chosen;
  };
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
 * Replaces the page's content. The focus stays on the control with the same label.
 * @param {Child[]} children
 */
export function mount(...children) {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const label = document.activeElement?.ariaLabel;
  main.replaceChildren(...children);
  main.ariaBusy = "false";
  const controls = /** @type {NodeListOf<HTMLElement>} */ (main.querySelectorAll("[aria-label]"));
  [...controls].find((control) => control.ariaLabel === label)?.focus({ preventScroll: true });
}

/** A table that replaces only the cells that change, and so keeps its scroll and the focus. */
export class Table {
  #body = element("tbody");
  /** @type {Map<string, HTMLTableRowElement>} */
  #rows = new Map();

  /** @param {string[]} header */
  constructor(header) {
    const head = element("thead", {}, element("tr", {}, ...header.map((name) => element("th", {}, name))));
    this.root = element("div", { className: "scroll" }, element("table", {}, head, this.#body));
  }

  /** @param {Map<string, Child[]>} rows Each row's cells, by a key that says which row it is. */
  show(rows) {
    for (const [key, row] of this.#rows) {
      if (rows.has(key)) continue;
      row.remove();
      this.#rows.delete(key);
    }
    for (const [index, [key, cells]] of [...rows].entries()) {
      const row = this.#rows.get(key) ?? element("tr", {}, ...cells.map(() => element("td")));
      this.#rows.set(key, row);
      if (this.#body.rows[index] !== row) this.#body.insertBefore(row, this.#body.rows[index] ?? null);
      for (const [column, content] of cells.entries()) {
        const cell = element("td", {}, content);
        if (!cell.isEqualNode(row.cells[column])) row.cells[column].replaceWith(cell);
      }
    }
    this.root.hidden = rows.size === 0;
  }
}

/** The place for the errors of one part of the page. */
export class Notice {
  root = element("p", { className: "notice", role: "alert" });

  /**
   * Does `action`, and shows why it failed unless it was abandoned.
   * @param {() => unknown} action
   * @param {() => unknown} [onFailure] Puts right whatever was waiting for the action.
   */
  async attempt(action, onFailure) {
    this.clear();
    try {
      await action();
    } catch (error) {
      if (isAbandoned(error)) return;
      const again = button("Try again", () => this.attempt(action, onFailure));
      this.root.replaceChildren(/** @type {Error} */ (error).message, " ", error instanceof Refusal ? "" : again);
      onFailure?.();
    }
  }

  clear() {
    this.root.replaceChildren();
  }
}

/** @param {unknown} error */
export function isAbandoned(error) {
  return error instanceof DOMException && error.name === "AbortError";
}

/**
 * Leaves a text that is already there alone, since a screen reader would say it again.
 * @param {HTMLElement} place
 * @param {string} text
 */
export function say(place, text) {
  if (place.textContent !== text) place.textContent = text;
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
  const places = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value.toLocaleString("en", { signDisplay: "exceptZero", ...places });
}

/** @param {number} count */
export function stones(count) {
  return count === 1 ? "1 stone" : `${count} stones`;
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

/**
 * Puts a view's state into the address, and keeps it for when the view is opened again.
 * @param {string} view
 * @param {Record<string, string> | string[][]} parameters
 */
export function remember(view, parameters) {
  history.replaceState(null, "", address(view, parameters));
  sessionStorage.setItem(view, String(new URLSearchParams(parameters)));
}
