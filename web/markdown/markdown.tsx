import { Marked, type MarkedToken, type Token, type Tokens } from "marked";
import markedCjkFriendly from "marked-cjk-friendly";
import { Fragment, memo, type ReactNode } from "react";
import { Code } from "../ui/text/code.tsx";
import { ExternalLink, RemoteImage } from "./links.tsx";
import { completePartialMarkdown } from "./partial.ts";

interface MarkdownProps {
  text: string;
  /** Whether more text is to come. */
  streaming?: boolean;
}

/** Renders untrusted Markdown. Tokens become React elements without passing through HTML, so HTML stays text. */
export const Markdown = memo(function Markdown({ text, streaming }: MarkdownProps): ReactNode {
  return (
    <div className="markdown">
      {lex(streaming ? completePartialMarkdown(text) : text).map((token, index) => (
        <Block key={index} token={token} />
      ))}
    </div>
  );
});

/** One top-level block. It is memoized, so that only the last block is rendered again while text streams in. */
const Block = memo(
  ({ token }: { token: Token }) => render(token, 0),
  (before, after) => before.token.raw === after.token.raw && !after.token.raw.includes("["),
);

/** Markdown that nests deeper than this is shown as its source, because it would overflow the stack and the page. */
const MAX_DEPTH = 24;

/** CommonMark does not close emphasis between punctuation and a letter, as in `**날씨(서울)**입니다`. The extension does. */
const marked = new Marked({ gfm: true, breaks: true }, markedCjkFriendly());

function lex(text: string): Token[] {
  try {
    return marked.lexer(text);
  } catch {
    return [{ type: "code", raw: text, text }];
  }
}

/** Every token is built in, because the one extension in use makes no tokens of its own. */
function isBuiltIn(_token: Token): _token is MarkedToken {
  return true;
}

function renderEach<Item>(items: Item[], renderItem: (item: Item) => ReactNode): ReactNode {
  return items.map((item, index) => <Fragment key={index}>{renderItem(item)}</Fragment>);
}

function decodeEntities(text: string): string {
  return text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(entity, "text/html").body.textContent,
  );
}

function render(token: Token, depth: number): ReactNode {
  if (!isBuiltIn(token) || depth > MAX_DEPTH) return token.raw;
  const renderChildren = (tokens: Token[]): ReactNode => renderEach(tokens, (child) => render(child, depth + 1));
  switch (token.type) {
    case "text":
      return token.tokens ? renderChildren(token.tokens) : decodeEntities(token.raw);
    case "escape":
      return token.text;
    case "paragraph":
      return <p>{renderChildren(token.tokens)}</p>;
    case "heading":
      return token.depth <= 2 ? <h2>{renderChildren(token.tokens)}</h2> : <h3>{renderChildren(token.tokens)}</h3>;
    case "strong":
      return <strong>{renderChildren(token.tokens)}</strong>;
    case "em":
      return <em>{renderChildren(token.tokens)}</em>;
    case "del":
      // Korean writes ranges with one tilde, as in 3~5일.
      return token.raw.startsWith("~~") ? (
        <del>{renderChildren(token.tokens)}</del>
      ) : (
        <>~{renderChildren(token.tokens)}~</>
      );
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <Code text={token.text} language={token.lang} />;
    case "link":
      return <ExternalLink href={token.href}>{renderChildren(token.tokens)}</ExternalLink>;
    case "image":
      return <RemoteImage src={token.href} alt={token.text} />;
    case "blockquote":
      return <blockquote>{renderChildren(token.tokens)}</blockquote>;
    case "list": {
      const items = renderEach(token.items, (item) => <li>{renderChildren(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return renderTable(token, renderChildren);
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "html":
      // <br> is the only HTML tag that is rendered, because a table cell has no other way to break a line.
      if (/^<br\s*\/?>$/i.test(token.raw)) return <br />;
      return token.block ? <p className="whitespace-pre-wrap">{token.raw.trimEnd()}</p> : token.raw;
    default:
      return null;
  }
}

function renderTable({ header, rows }: Tokens.Table, renderChildren: (tokens: Token[]) => ReactNode): ReactNode {
  const renderRow = (cells: Tokens.TableCell[], Cell: "th" | "td"): ReactNode => (
    <tr>
      {renderEach(cells, (cell) => (
        <Cell style={{ textAlign: cell.align ?? "start" }}>{renderChildren(cell.tokens)}</Cell>
      ))}
    </tr>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div tabIndex={0} className="overflow-x-auto rounded-md border">
      <table>
        <thead>{renderRow(header, "th")}</thead>
        <tbody>{renderEach(rows, (cells) => renderRow(cells, "td"))}</tbody>
      </table>
    </div>
  );
}
