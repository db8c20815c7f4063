// The public API, found relative to this file so that any path prefix works.

export const ROOT = new URL("..", import.meta.url);

export const key = {
  required: document.body.dataset.key === "required",
  get value() {
    return sessionStorage.getItem(`key ${ROOT}`) ?? "";
  },
  set value(text) {
    sessionStorage.setItem(`key ${ROOT}`, text);
  },
};

export class ApiError extends Error {
  constructor({ message, code }) {
    super(message);
    this.code = code;
  }
}

export const routeUrl = (model, route) => new URL(`v1/models/${encodeURIComponent(model.id)}/${route}`, ROOT);

export const listModels = async (signal) => (await send(new URL("v1/models", ROOT), { signal })).data;

/** A function that asks `model` one request: `{route, params}` for a GET, or `{route, body}` for a POST. */
export function asker(model, signal) {
  return ({ route, params, body }) => {
    const url = routeUrl(model, route);
    url.search = new URLSearchParams(params);
    return send(url, body ? { signal, method: "POST", body: JSON.stringify(body) } : { signal });
  };
}

async function send(url, options) {
  const response = await fetch(url, { ...options, headers: headers(options) }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  options.signal.throwIfAborted();
  if (response?.ok && answer) return answer;
  const cause = response ? `The server answered with status ${response.status}.` : "The server did not answer.";
  throw new ApiError(answer?.error ?? { message: `${cause} Check that it is running.`, code: "unreachable" });
}

function headers({ body }) {
  // A header holds bytes, and the server compares the key's UTF-8.
  const bytes = key.required && String.fromCharCode(...new TextEncoder().encode(key.value));
  return { ...(body && { "Content-Type": "application/json" }), ...(bytes && { Authorization: `Bearer ${bytes}` }) };
}
