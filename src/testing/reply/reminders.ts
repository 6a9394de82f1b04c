/** Whether a client adds its own notes to the conversation, as coding agents do. */
export const hasReminder = (text: string): boolean => text.includes("<system-reminder>");

/** A text without its `<system-reminder>` elements. They may be nested, and one that is not closed runs to the end. */
export function withoutReminders(text: string): string {
  let depth = 0;
  const pieces = text.split(/(<\/?system-reminder>)/).filter((piece, index) => {
    if (index % 2 === 0) return depth === 0;
    depth = Math.max(0, depth + (piece.startsWith("</") ? -1 : 1));
    return false;
  });
  return pieces.join(" ").trim();
}
