import { check as checkRequest, type Finding } from "../engine/check.js";
import type { CheckOptions, RepairOptions } from "../engine/options.js";
import { type Repair, repair as repairRequest } from "../engine/repair.js";
import { detectFormat } from "./detect.js";

/**
 * Finds what the API would reject in a request, and what works badly. It takes a Messages request or a Bedrock
 * Converse request, and does not throw on any JSON value.
 */
export function check(request: unknown, options: CheckOptions = {}): Finding[] {
  return checkRequest(request, { ...options, ...detectFormat(request, options) });
}

/** Fixes what the API is sure to reject, and more if the options ask for it. It never modifies `request`. */
export function repair<Request>(request: Request, options: RepairOptions = {}): Repair<Request> {
  return repairRequest(request, { ...options, ...detectFormat(request, options) });
}
