import type { Edit } from "../../json/edit.js";
import { type Patch, patchOf } from "../../json/patch.js";
import { patchValue } from "../../json/patch-value.js";
import type { JsonObject } from "../../json/value.js";

/** A request body, and the patches that lead to it. The host applies the same patches to the application's bytes. */
export class EditedBody {
  constructor(
    readonly value: JsonObject,
    readonly patches: readonly Patch[] = [],
  ) {}

  patched(patch: Patch): EditedBody {
    return new EditedBody(patchValue(this.value, patch) as JsonObject, [...this.patches, patch]);
  }

  /** Returns the same object if there are no edits. */
  edited(edits: readonly Edit[]): EditedBody {
    return edits.length === 0 ? this : this.patched(patchOf(edits));
  }
}
