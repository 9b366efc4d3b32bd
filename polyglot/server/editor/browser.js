// Shortcuts must cancel the browser's own meaning at once, which the server cannot do.
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const key = event.key.toLowerCase();
  const command = { s: "save", z: event.shiftKey ? "redo" : "undo", y: "redo", k: "search" }[key];
  const focused = document.activeElement;
  const ownsUndo = focused.closest(".q-dialog, .search");
  if (!command || (ownsUndo && (command === "undo" || command === "redo"))) return;
  event.preventDefault();
  if (command === "search") return document.querySelector(".sidebar .search input").select();
  // A key's box sends its text only when it is left.
  focused.blur();
  focused.focus();
  setTimeout(() => emitEvent("command", command));
});

window.addEventListener("popstate", () => emitEvent("address", location.search));
