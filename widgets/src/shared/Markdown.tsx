import MarkdownIt from "markdown-it";
import { useMemo } from "preact/hooks";
import "./markdown.css";

// HTML stays text. Images are off, because loading one would tell its host what the address holds.
const markdown = new MarkdownIt({ html: false, breaks: true }).disable("image");
markdown.renderer.rules.link_open = (tokens, index, options, _env, renderer) => {
  tokens[index]?.attrSet("target", "_blank");
  tokens[index]?.attrSet("rel", "noreferrer noopener");
  return renderer.renderToken(tokens, index, options);
};

export function Markdown({ text }: { text: string }) {
  const html = useMemo(() => markdown.render(text), [text]);
  return <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />;
}

/** Text in which only `code` is marked up. */
export function WithCode({ text }: { text: string }) {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}
