/** Thrown by a field, which then is null and is named among the errors, as on GitHub. */
export class FieldError extends Error {
  constructor(type, message) {
    super(message);
    this.type = type;
  }
}

/** Answers a query from plain objects, with just the fields that it asks for. A function gets its field's arguments. */
export function execute(root, query, variables = {}) {
  const errors = [];
  function resolve(value, selection, path) {
    if (value instanceof FieldError) {
      errors.push({ type: value.type, path, message: value.message });
      return null;
    }
    if (value === null || !selection) return value;
    if (Array.isArray(value)) return value.map((item, at) => resolve(item, selection, [...path, at]));
    const entries = selection.flatMap(({ on, alias, name, args, inner }) => {
      if (on) return on === value.__typename ? Object.entries(resolve(value, inner, path)) : [];
      return [[alias, resolve(fieldOf(value, name, args), inner, [...path, alias])]];
    });
    return Object.fromEntries(entries);
  }
  const data = resolve(root, parse(query, variables), []);
  return errors.length > 0 ? { data, errors } : { data };
}

function fieldOf(object, name, args) {
  const field = object[name];
  if (field === undefined) throw new Error(`The test server has no field "${name}" here.`);
  try {
    return typeof field === 'function' ? field(args) : field;
  } catch (error) {
    if (error instanceof FieldError) return error;
    throw error;
  }
}

/** A list as GitHub pages it. */
export function connection(items) {
  return ({ first, last, after }) => {
    if (first > 100) throw new FieldError('EXCESSIVE_PAGINATION', 'The limit is 100 records.');
    const start = last ? Math.max(items.length - last, 0) : Number(after ?? 0);
    const end = start + (first ?? last ?? 0);
    const pageInfo = { hasNextPage: end < items.length, endCursor: String(end) };
    return { nodes: items.slice(start, end), totalCount: items.length, pageInfo };
  };
}

/** As much of GraphQL as gh and ad use. */
function parse(query, variables) {
  const tokens = query.match(/"[^"]*"|\.\.\.|\$?\w+|[{}()[\]:]/g);
  let at = 0;
  const take = (token) => tokens[at] === token && ++at;
  function until(end, read) {
    const items = [];
    while (!take(end)) items.push(read());
    return items;
  }
  function pair() {
    const name = tokens[at];
    at += 2;
    return [name, value()];
  }
  function value() {
    if (take('[')) return until(']', value);
    if (take('{')) return Object.fromEntries(until('}', pair));
    const token = tokens[at++];
    if (token.startsWith('$')) return variables[token.slice(1)];
    return /^["\d]|^(true|false|null)$/.test(token) ? JSON.parse(token) : token;
  }
  const selection = () => (take('{') ? until('}', field) : undefined);
  function field() {
    if (take('...')) return take('on') ? { on: tokens[at++], inner: selection() } : { spread: tokens[at++] };
    const alias = tokens[at++];
    const name = take(':') ? tokens[at++] : alias;
    return { alias, name, args: Object.fromEntries(take('(') ? until(')', pair) : []), inner: selection() };
  }
  const parts = {};
  while (at < tokens.length) {
    const name = take('fragment') ? tokens[at] : 'operation';
    at = tokens.indexOf('{', at);
    parts[name] = selection();
  }
  const expand = (fields) =>
    fields?.flatMap((each) =>
      each.spread ? expand(parts[each.spread]) : { ...each, inner: expand(each.inner) },
    );
  return expand(parts.operation);
}
