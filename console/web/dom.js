// Builds elements. Strings only ever become text nodes or attribute values.

function build(element, classes, rest) {
  if (classes.length) element.setAttribute('class', classes.join(' '));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (name.startsWith('--')) element.style.setProperty(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? '' : value);
  }
  return fill(element, rest);
}

/** Makes an element from "tag.class.class", optional attributes, and children. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  return build(document.createElement(tag || 'div'), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  return build(document.createElementNS('http://www.w3.org/2000/svg', tag), classes, rest);
}

/** Replaces an element's children. Lists are flattened, and anything falsy is left out, 0 included. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Calls work once the calls to the result have paused. */
export function debounced(work, milliseconds = 200) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}

/** Returns a function that shows a promise's result, unless it has since been given another. */
export function latest() {
  let current;
  return async (promise, show) => {
    current = promise;
    const result = await promise;
    if (current === promise) show(result);
  };
}
