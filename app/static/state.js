// The page's state is the URL's fragment, which a browser never sends, so no log holds a user's text.

export const readState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const linkTo = (state) =>
  `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value !== undefined))}`;

export function writeState(state, { replace = false } = {}) {
  const link = linkTo(state);
  if (link !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", link);
}
