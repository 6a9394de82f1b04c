import QuickLRU from "quick-lru";
import type { IndexedRequest } from "../request/indexed-request.js";

type Answers = Map<object, unknown>;

const LONGEST_KEY = 2 ** 21;
const byToolList = new QuickLRU<string, Answers>({ maxSize: 8 });
const byRequest = new WeakMap<IndexedRequest, Answers>();

/**
 * Every request of a conversation repeats its tool list, so what was worked out about the latest few lists is kept.
 * `work` may depend on nothing but what `keyOf` names. `question` tells it from other work.
 */
export function memoize<Answer>(
  request: IndexedRequest,
  question: object,
  work: () => Answer,
  isLasting: (answer: Answer) => boolean = () => true,
): Answer {
  const answers = answersFor(request);
  if (answers.has(question)) return answers.get(question) as Answer;
  const answer = work();
  if (isLasting(answer)) answers.set(question, answer);
  return answer;
}

function answersFor(request: IndexedRequest): Answers {
  let answers = byRequest.get(request);
  if (!answers) {
    const key = keyOf(request);
    answers = byToolList.get(key) ?? new Map();
    if (key.length <= LONGEST_KEY) byToolList.set(key, answers);
    byRequest.set(request, answers);
  }
  return answers;
}

function keyOf({ allTools, outputFormat, toolChoice, model, context, options }: IndexedRequest): string {
  const tools = allTools.map(({ path, value }) => [path, value]);
  return JSON.stringify([tools, outputFormat, toolChoice, model, context.endpoint, options.apply]);
}
