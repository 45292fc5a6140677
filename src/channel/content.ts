// What Errand shows, in neutral terms. Every string is plain text unless it is called `markdown`, and none is trusted:
// an adapter renders it so that it cannot ping, forge a button, load an image or trigger a preview.

/** The status line of one tool call. */
export type Task = { id: string; title: string; state: 'running' | 'done' | 'failed' | 'waiting'; detail?: string };

/** What a turn has to say, and the calls that it made on the way. As progress, it is the part that exists so far. */
export type Answer = { markdown: string; tasks: Task[] };

export type FileContent = { name: string; mediaType: string; data: Uint8Array };

/** Telegram allows a button this many bytes, so every action is ASCII and at most this long. */
export const MAX_ACTION_BYTES = 64;

export type Button = { label: string; style?: 'primary' | 'danger' } & ({ action: string } | { url: string });

export type Option = { value: string; label: string };

export type CardSection = {
  title?: string;
  text?: string;
  /** Shown literally and in full, since people approve what they read here. */
  fields?: { label: string; value: string }[];
  /** Small print, such as who decided and what happened. */
  note?: string;
  buttons?: Button[];
};

/**
 * Every platform shows a card within these limits whole, in one message, whatever escaping adds.
 * Characters are UTF-16 units, summed over the titles, texts, labels, values and notes.
 */
export const CARD_LIMITS = { sections: 5, fieldsPerSection: 12, buttonsPerSection: 5, characters: 3200 };

export type Card = {
  /** One line for notifications. */
  summary: string;
  sections: CardSection[];
};

export type Field = { name: string; label: string; hint?: string; optional?: boolean } & (
  | { type: 'text' | 'paragraph' | 'secret'; initial?: string }
  | { type: 'choice' | 'choices'; options: Option[]; initial?: string[] }
);

export type Form = { action: string; title: string; intro?: string; submitLabel?: string; fields: Field[] };

/** A `choices` field gives a list, the others a string. A field left empty is absent. */
export type FormValues = Record<string, string | string[]>;

/** The response to a click, a command or a form, for that person's eyes only. Empty means "just acknowledge". */
export type Reply = {
  markdown?: string;
  card?: Card;
  file?: FileContent;
  /** Comes alone, only if the adapter `canShow` it, and never in response to a form. */
  form?: Form;
  /** Nothing happens unless one of the card's buttons is pressed. */
  isQuestion?: boolean;
  /** The request was refused or mistaken, and changed nothing. */
  failed?: boolean;
};
