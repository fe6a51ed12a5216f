import Anser from "anser";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

const CHARACTERS = 8000;
const PATCH_LINES = 30;
export const TONES: Record<string, string> = { "+": "plus", "-": "minus", "@": "place" };

/** Long text starts folded, so that one huge message cannot stall the page. */
export function Clipped({ text, draw }: { text: string; draw: (part: string) => ComponentChildren }) {
  const [shown, setShown] = useState(CHARACTERS);
  return (
    <>
      {draw(text.slice(0, shown))}
      {shown < text.length && (
        <button type="button" class="link" onClick={() => setShown(shown * 8)}>
          Show more ({(text.length - shown).toLocaleString()} characters left)
        </button>
      )}
    </>
  );
}

export function Terminal({ text }: { text: string }) {
  if (!text.includes("\x1b")) return <pre>{text}</pre>;
  return (
    <pre>
      {Anser.ansiToJson(text, { remove_empty: true }).map(({ content, fg }) => (
        <span style={fg ? { color: `color-mix(in srgb, rgb(${fg}) 70%, currentColor)` } : undefined}>
          {content}
        </span>
      ))}
    </pre>
  );
}

export function Patch({ patch }: { patch: string }) {
  const [isWhole, setWhole] = useState(false);
  const lines = patch.split("\n");

  return (
    <div class="patch">
      {(isWhole ? lines : lines.slice(0, PATCH_LINES)).map((line) => (
        <pre class={TONES[line[0] ?? ""]}>{line}</pre>
      ))}
      {!isWhole && lines.length > PATCH_LINES && (
        <button type="button" class="link" onClick={() => setWhole(true)}>
          Show all {lines.length.toLocaleString()} lines
        </button>
      )}
    </div>
  );
}
