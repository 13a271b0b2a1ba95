import type { Relation, Side } from "../api/wire";

/** A relation between two applications. */
export interface Link {
  relation: Relation;
  requirer: Side;
  provider: Side;
}

/** Leaves out peer relations, which have one side. */
export function linksOf(relations: readonly Relation[]): Link[] {
  return relations.flatMap((relation) => {
    const requirer = relation.sides.find(({ endpoint }) => endpoint.role === "requirer");
    const provider = relation.sides.find(({ endpoint }) => endpoint.role === "provider");
    return requirer && provider ? [{ relation, requirer, provider }] : [];
  });
}
