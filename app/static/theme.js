// Light or dark: the system's choice, until the user makes one.

import { byId } from "./dom.js";

const button = byId("theme");
const system = matchMedia("(prefers-color-scheme: dark)");

function apply() {
  const theme = localStorage.getItem("wordwell-theme") ?? (system.matches ? "dark" : "light");
  document.documentElement.style.colorScheme = theme;
  button.ariaPressed = String(theme === "dark");
}

button.addEventListener("click", () => {
  localStorage.setItem("wordwell-theme", button.ariaPressed === "true" ? "light" : "dark");
  apply();
});
system.addEventListener("change", apply);
apply();
