// Edits of the builder's tree, in which each part has an id. What the parts mean is the server's business.
function* places(part) {
  for (const value of Object.values(part)) {
    const list = Array.isArray(value) ? value : null;
    for (const child of list ?? [value]) {
      if (!child?.kind) continue;
      yield { part: child, list };
      yield* places(child);
    }
  }
}

export const find = (tree, id) => places({ tree }).find(({ part }) => part.id === id) ?? {};

// Returns the new part's id.
export function add(tree, owner, field, part) {
  const id = 1 + Math.max(...places({ tree }).map((place) => place.part.id ?? 0));
  (owner[field] ??= []).push({ ...part, id });
  return id;
}

export function remove({ part, list }) {
  list.splice(list.indexOf(part), 1);
}

export function moveUp({ part, list }) {
  const index = list.indexOf(part);
  if (index > 0) list.splice(index - 1, 2, part, list[index - 1]);
}
