import { EXTRA_INPUT, phrasesOf, Rejection } from "../api/rejection.js";
import { RULES } from "../rules/index.js";
import type { Candidate, Topic } from "./explanation.js";
import { rulesForField } from "./refused-field.js";
import { WORDINGS, type Worded } from "./wordings.js";

const GENERAL = new Set<Topic>(RULES.filter(({ isGeneric }) => isGeneric));
/** These rules take the API's word for it, and so tell least. */
const LAST_RESORTS = new Set(["shape/refused-field", "thinking/refused-block"]);

interface Match extends Worded {
  /** The phrases found in the text, of any wording, that this one accounts for. */
  accounts: string[];
}

/** What has one of the wordings in a text, best first. `all` keeps the unlikely too, for a request to decide among. */
export function byWording(rejection: Rejection, all: boolean): Candidate[] {
  const found = WORDINGS.filter(({ wording }) => rejection.matches(wording));
  if (found.some(({ topic }) => GENERAL.has(topic)) && isFromPydantic(rejection)) return [];
  const phrases = [
    ...new Set(found.filter(({ topic }) => !LAST_RESORTS.has(topic.id)).flatMap(({ wording }) => phrasesOf(wording))),
  ];
  const matches = found.map((each): Match => {
    const own = new Rejection(each.wording);
    return { ...each, accounts: phrases.filter((phrase) => own.mentions(phrase)) };
  });

  const knowField = new Set<Topic>(found.some(isAboutAnyField) ? rulesForField(rejection) : []);
  const isLikely = (match: Match): boolean => {
    if (isAboutAnyField(match)) return knowField.has(match.topic) || GENERAL.has(match.topic);
    return !matches.some((other) => isMoreSpecific(other, match));
  };
  const weightOf = ({ topic, accounts }: Match): number => {
    if (topic.id.startsWith("api/")) return -2;
    if (LAST_RESORTS.has(topic.id)) return -1;
    return accounts.join("").length + (knowField.has(topic) ? 1 : 0);
  };
  return matches
    .filter((match) => all || isLikely(match))
    .sort((first, second) => weightOf(second) - weightOf(first))
    .map(({ topic }) => ({ topic, match: "wording" }));
}

/** The API says this of every field that it does not take, so only the field's name tells the causes apart. */
const isAboutAnyField = ({ wording }: Worded): boolean => EXTRA_INPUT.includes(wording);

/** The API words its general errors as Pydantic does, so a user's own validation error has the same phrases. */
const isFromPydantic = (rejection: Rejection): boolean =>
  rejection.place.length === 0 && rejection.mentions("input_value=");

function isMoreSpecific({ accounts, topic }: Match, other: Match): boolean {
  if (LAST_RESORTS.has(topic.id) || accounts.length <= other.accounts.length) return false;
  return other.accounts.every((phrase) => accounts.includes(phrase));
}
