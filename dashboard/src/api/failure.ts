import type { Fault } from "./wire";

/** The controller's error, or one of the page's own in the same form. */
export class Failure extends Error {
  constructor(
    readonly kind: string,
    message: string,
    readonly hint = "",
  ) {
    super(message);
  }

  static of(fault: Fault): Failure {
    return new Failure(fault.kind, fault.message, fault.hint);
  }

  static from(thrown: unknown): Failure {
    return thrown instanceof Failure ? thrown : new Failure("internal", String(thrown));
  }
}
