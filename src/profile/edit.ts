import { isDeepStrictEqual } from 'node:util';
import { Document, isAlias, isMap, isNode, isScalar, isSeq, parseAllDocuments, visit } from 'yaml';
import type { Node, Pair, YAMLMap, YAMLSeq } from 'yaml';

export type Value = string | number | boolean | null | readonly Value[] | { readonly [key: string]: Value };

/** Map keys and list indexes. The index just past a list's end appends to it. */
export type KeyPath = readonly (string | number)[];

export interface Edit {
  readonly path: KeyPath;
  readonly value: Value;
}

/**
 * Sets values in one document of a YAML or JSON text, and keeps every other byte. Missing keys are added in the style of
 * their neighbours. Throws rather than return a text in which anything else has changed its meaning.
 */
export function setValues(text: string, edits: readonly Edit[], documentIndex = 0): string {
  return edits.reduce((before, { path, value }) => {
    const source = new Source(before, documentIndex);
    if (isDeepStrictEqual(valueAt(source.data, path), value)) return before;
    const after = source.detach(path).set(path, value);
    if (!isDeepStrictEqual(new Source(after, documentIndex).data, withValue(source.data, path, value))) {
      throw new Error(`cannot set ${path.join('.')} without changing other values; set it by hand`);
    }
    return after;
  }, text);
}

/** One parsed document, and the splices that change its text. */
class Source {
  readonly data: Value;
  private readonly document: Document;
  private readonly root: YAMLMap;
  private readonly newline: string;
  private readonly isJson: boolean;

  constructor(
    private readonly text: string,
    private readonly index: number,
  ) {
    const document = parseAllDocuments(text, { merge: true })[index];
    if (document?.errors[0]) throw document.errors[0];
    if (!document || !isMap(document.contents)) throw new Error(`document ${index + 1} is not a map of keys`);
    this.document = document;
    this.root = document.contents;
    this.data = document.toJS() as Value;
    this.newline = text.includes('\r\n') ? '\r\n' : '\n';
    this.isJson = /^\{\s*"/.test(text.slice(start(this.root)));
  }

  /** Spells out the aliases that would otherwise change along with the value at `path`. */
  detach(path: KeyPath): Source {
    const shared = new Set<unknown>(path.map((_, depth) => this.document.getIn(path.slice(0, depth + 1), true)));
    const replaced = this.document.getIn(path, true);
    if (isNode(replaced)) visit(replaced, { Node: (_, node) => void shared.add(node) });
    let text: string | undefined;
    visit(this.document, {
      Alias: (_, alias) => {
        const target = alias.resolve(this.document);
        if (!target || !shared.has(target)) return undefined;
        text = this.splice(start(alias), end(alias), this.inline(target.toJS(this.document) as Value));
        return visit.BREAK;
      },
    });
    return text === undefined ? this : new Source(text, this.index).detach(path);
  }

  set(path: KeyPath, value: Value): string {
    let parent: YAMLMap | YAMLSeq = this.root;
    for (const [depth, key] of path.entries()) {
      const [here, rest] = [path.slice(0, depth + 1), path.slice(depth + 1)];
      const node: unknown = parent.get(key, true);
      if (rest.length > 0 && (typeof rest[0] === 'number' ? isSeq(node) : isMap(node))) {
        parent = node as YAMLMap | YAMLSeq;
        continue;
      }
      // A merge key is shallow, so a key of our own must repeat all that it hides.
      const whole = withValue(valueAt(this.data, here), rest, value);
      if (!isNode(node)) return this.append(parent, key, whole, rest.length);
      if (isAlias(node) && rest[0] !== undefined && isMap(node.resolve(this.document))) {
        const own = this.entry(rest[0], valueAt(whole, [rest[0]]) ?? null);
        return this.splice(start(node), end(node), `{ <<: *${node.source}, ${own} }`);
      }
      return this.replace(parent, node, whole);
    }
    throw new Error('an edit needs a key');
  }

  private replace(parent: YAMLMap | YAMLSeq, node: Node, value: Value): string {
    const pair = isMap(parent) ? parent.items.find((item) => item.value === node) : undefined;
    if (pair && isNode(pair.key) && ((isBlock(node) && !node.anchor) || start(node) === end(node))) {
      // The old value is empty, or starts on a line of its own: the new one follows the colon.
      const colon = this.text.indexOf(':', end(pair.key)) + 1;
      const comment = isBlock(node) ? this.text.slice(colon, this.endOfLine(colon)).trimEnd() : '';
      return this.splice(colon, isBlock(node) ? this.endOfValue(node) : colon, ` ${this.inline(value)}${comment}`);
    }
    const quote = isScalar(node) && typeof value === 'string' ? node.type : undefined;
    const spelling = quote === 'QUOTE_DOUBLE' || quote === 'QUOTE_SINGLE' ? quote : 'PLAIN';
    return this.splice(start(node), this.endOfValue(node), this.inline(value, spelling));
  }

  private append(parent: YAMLMap | YAMLSeq, key: string | number, value: Value, newLevels: number): string {
    const entry = isMap(parent) ? this.entry(key, value) : this.inline(value);
    const last = parent.items.at(-1) as Pair | Node | undefined;
    if (!last) return this.splice(start(parent) + 1, start(parent) + 1, isMap(parent) ? ` ${entry} ` : entry);
    const lastNode = (isNode(last) ? last : (last.value ?? last.key)) as Node;
    const valueEnd = this.endOfValue(lastNode);
    let position = this.endOfLine(valueEnd);

    if (parent.flow) {
      if (position >= end(parent)) return this.splice(valueEnd, valueEnd, `, ${entry}`);
      const indent = this.indentAt(start(isNode(last) ? last : (last.key as Node)));
      const tail = this.text.slice(valueEnd, position);
      const [before, after] = tail.trimStart().startsWith(',') ? ['', ','] : [',', ''];
      return this.splice(valueEnd, position, `${before}${tail}${this.newline}${indent}${entry}${after}`);
    }

    const indent = ' '.repeat(this.column(start(parent)));
    // Comments that are indented further belong to the entry above them.
    const deeperComments = new RegExp(`^(\\r?\\n${indent} +#.*)*`);
    position += deeperComments.exec(this.text.slice(position))?.[0].length ?? 0;
    const lines = isMap(parent) ? this.block(key, value, newLevels) : [`- ${entry}`];
    return this.splice(position, position, lines.map((line) => this.newline + indent + line).join(''));
  }

  private block(key: string | number, value: Value, levels: number): string[] {
    if (levels === 0 || !isRecord(value)) return [this.entry(key, value)];
    const nested = this.root.items.map((pair) => pair.value).find((node) => isMap(node) && isBlock(node));
    const step = ' '.repeat(isNode(nested) ? this.column(start(nested)) - this.column(start(this.root)) : 2);
    const lines = Object.entries(value).flatMap(([name, inner]) => this.block(name, inner, levels - 1));
    return [`${this.inline(key)}:`, ...lines.map((line) => step + line)];
  }

  private entry(key: string | number, value: Value): string {
    return `${this.inline(key)}: ${this.inline(value)}`;
  }

  /** A value on one line, safe in block and flow context alike. */
  private inline(value: Value, spelling: 'PLAIN' | 'QUOTE_SINGLE' | 'QUOTE_DOUBLE' = 'PLAIN'): string {
    if (isList(value)) return `[${value.map((item) => this.inline(item)).join(', ')}]`;
    if (isRecord(value)) {
      const entries = Object.entries(value).map(([key, inner]) => this.entry(key, inner));
      return entries.length > 0 ? `{ ${entries.join(', ')} }` : '{}';
    }
    if (this.isJson || typeof value !== 'string' || /[\n\r]/.test(value)) return JSON.stringify(value);
    const list = new Document([value], { flow: true, compat: 'yaml-1.1' });
    return list.toString({ lineWidth: 0, flowCollectionPadding: false, defaultStringType: spelling }).slice(1, -2);
  }

  /** Where a value's own text ends: a block's range also covers the comments and line breaks after it. */
  private endOfValue(node: Node): number {
    const last = isBlock(node) ? (node.items.at(-1) as Pair | Node) : undefined;
    if (last) return this.endOfValue((isNode(last) ? last : (last.value ?? last.key)) as Node);
    return this.text.slice(0, end(node)).trimEnd().length;
  }

  private endOfLine(position: number): number {
    return position + this.text.slice(position).search(/\r?\n|$/);
  }

  private lineUpTo(position: number): string {
    return this.text.slice(this.text.lastIndexOf('\n', position) + 1, position).replace('\ufeff', '');
  }

  private column(position: number): number {
    return this.lineUpTo(position).length;
  }

  private indentAt(position: number): string {
    return this.lineUpTo(position).replace(/\S.*/, '');
  }

  private splice(from: number, to: number, replacement: string): string {
    return this.text.slice(0, from) + replacement + this.text.slice(to);
  }
}

const start = (node: Node): number => node.range?.[0] ?? 0;
const end = (node: Node): number => node.range?.[1] ?? 0;
const isBlock = (node: unknown): node is YAMLMap | YAMLSeq => (isMap(node) || isSeq(node)) && !node.flow;
const isList = (value: unknown): value is readonly Value[] => Array.isArray(value);
const isRecord = (value: unknown): value is Record<string, Value> =>
  typeof value === 'object' && value !== null && !isList(value);

function valueAt(data: Value | undefined, [key, ...rest]: KeyPath): Value | undefined {
  if (key === undefined) return data;
  if (typeof key === 'number') return isList(data) ? valueAt(data[key], rest) : undefined;
  return isRecord(data) && Object.hasOwn(data, key) ? valueAt(data[key], rest) : undefined;
}

/** A copy of `data` with the value at a path replaced. */
export function withValue(data: Value | undefined, [key, ...rest]: KeyPath, value: Value): Value {
  if (key === undefined) return value;
  const inner = withValue(valueAt(data, [key]), rest, value);
  if (typeof key === 'number') return (isList(data) ? data : []).toSpliced(key, 1, inner);
  return { ...(isRecord(data) ? data : {}), [key]: inner };
}
