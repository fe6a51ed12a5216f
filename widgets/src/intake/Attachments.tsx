import { Paperclip, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { bytesOf } from "../shared/base64";
import { download } from "../shared/download";
import { useFetched } from "../shared/useFetched";
import { isMember } from "../state/board";
import { call } from "../state/connection";
import { asBase64 } from "./files";
import "./intake.css";

// Not SVG, which can hold scripts.
const PICTURE = /\.(png|jpe?g|gif|webp)$/i;

export async function attach(id: number, files: File[]): Promise<void> {
  for (const file of files) await call("attach_file", { id, name: file.name, content: await asBase64(file) });
}

interface Props {
  names: string[];
  onAdd: (files: File[]) => void;
  onRemove: (index: number) => void;
  draw?: (name: string) => ComponentChildren;
}

export function Attachments({ names, onAdd, onRemove, draw = (name) => <span>{name}</span> }: Props) {
  return (
    <div class="attachments" hidden={!isMember.value && !names.length}>
      {names.map((name, index) => (
        <span key={`${index} ${name}`} class="chip">
          {draw(name)}
          <button
            type="button"
            class="icon"
            hidden={!isMember.value}
            aria-label={`Remove ${name}`}
            onClick={() => onRemove(index)}
          >
            <X size={12} />
          </button>
        </span>
      ))}
      <label class="button" hidden={!isMember.value} title="Or paste a screenshot, or drop files here">
        <Paperclip size={13} /> Attach files
        <input
          type="file"
          multiple
          onChange={({ currentTarget }) => {
            onAdd([...(currentTarget.files ?? [])]);
            currentTarget.value = "";
          }}
        />
      </label>
    </div>
  );
}

export function Stored({ id, name }: { id: number; name: string }) {
  const kind = name.match(PICTURE)?.[1];
  const picture = useFetched<{ content: string }>("show_attachment", kind ? { id, name } : null).value;
  const save = async () => {
    const { content } = await call<{ content: string }>("show_attachment", { id, name });
    download(name, bytesOf(content), "application/octet-stream");
  };
  return (
    <button type="button" class="link" onClick={save}>
      {picture && <img alt="" src={`data:image/${kind};base64,${picture.content}`} />}
      {name}
    </button>
  );
}
