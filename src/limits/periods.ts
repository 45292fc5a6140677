// Limits reset at midnight UTC, so that every process and every person means the same moment.

export const endOfDay = (day = new Date()): Date =>
  new Date(Date.UTC(day.getUTCFullYear(), day.getUTCMonth(), day.getUTCDate() + 1));

export const endOfMonth = (day = new Date()): Date => new Date(Date.UTC(day.getUTCFullYear(), day.getUTCMonth() + 1));
