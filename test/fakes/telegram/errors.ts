/** A refusal in the Bot API's own words. */
export class ApiError extends Error {
  readonly code: number;
  readonly parameters?: object;

  constructor(code: number, description: string, parameters?: object) {
    super(description);
    this.code = code;
    this.parameters = parameters;
  }
}

/** A refusal that a correct bot never earns, so it is also listed among the violations. */
export class Mistake extends ApiError {
  constructor(description: string) {
    super(400, `Bad Request: ${description}`);
  }
}

export const badRequest = (description: string) => new ApiError(400, `Bad Request: ${description}`);

export const tooManyRequests = (seconds: number) =>
  new ApiError(429, `Too Many Requests: retry after ${seconds}`, { retry_after: seconds });
