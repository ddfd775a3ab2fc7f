/** Listens on the document, so that it holds for whatever htmx swaps in. */
export function on(type, selector, handler) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handler(element, event);
  });
}

/** Listens to one stage of every htmx request. */
export function onRequest(stage, handler) {
  document.addEventListener(`htmx:${stage}`, (event) => event.detail.ctx && handler(event.detail.ctx, event));
}

export const succeeded = (ctx) => ctx.response?.status < 300;
