export { type MockApi, type MockOptions, mockApi } from "./mock-api.js";
export {
  apiError,
  type Faults,
  fault,
  type ReplyPart,
  serverCall,
  stopReason,
  thinking,
  toolCall,
} from "./script/parts.js";
export type { ReplyFunction } from "./script/script.js";
export type { ReceivedRequest } from "./state/request-log.js";
