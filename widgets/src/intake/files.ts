const LARGEST_BYTES = 5_000_000;

export async function asBase64(file: File): Promise<string> {
  if (file.size > LARGEST_BYTES)
    throw new Error(
      `${file.name} has more than ${LARGEST_BYTES.toLocaleString()} bytes, which is the limit.`,
    );
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
  return String(reader.result).split("base64,")[1] ?? "";
}

/** For a form: files that are pasted into it, or dropped on it. */
export function takingFiles(onFiles: (files: File[]) => void) {
  const take = (event: Event, carried: DataTransfer | null) => {
    // Copying cells or rich text also offers a picture of them, and the text is what is meant.
    if (!carried?.files.length || carried.types.includes("text/plain")) return;
    event.preventDefault();
    onFiles([...carried.files]);
  };
  return {
    onPaste: (event: ClipboardEvent) => take(event, event.clipboardData),
    onDrop: (event: DragEvent) => take(event, event.dataTransfer),
    onDragOver: (event: DragEvent) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  };
}
