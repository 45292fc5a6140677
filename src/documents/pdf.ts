import { fileURLToPath } from 'node:url';
import { getDocument, type PDFDocumentProxy, VerbosityLevel } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { UserError } from '../support/errors.ts';
import { checkTextLength, type Document, hasWords, type Section, toLabel } from './document.ts';

const MAX_PAGES = 5000;
const MAX_PAGES_NAMED = 10;

const shipped = (folder: string) => `${fileURLToPath(import.meta.resolve(`pdfjs-dist/${folder}`))}/`;

/** One section for each page that has text. */
export async function parsePdf(data: Uint8Array): Promise<Document> {
  const pdf = await open(data);
  if (pdf.numPages > MAX_PAGES) throw new UserError(`it has more than ${MAX_PAGES} pages. Split it into parts.`);
  const sections: Section[] = [];
  const emptyPages: number[] = [];
  const damagedPages: number[] = [];
  let characters = 0;
  for (let page = 1; page <= pdf.numPages; page++) {
    const text = await textOfPage(pdf, page).catch(() => undefined);
    if (text === undefined) damagedPages.push(page);
    else if (hasWords(text)) sections.push({ page, text });
    else emptyPages.push(page);
    characters += text?.length ?? 0;
    checkTextLength(characters);
  }
  if (sections.length === 0) {
    throw damagedPages.length > 0 ? damaged() : new UserError('it has no text. If it is a scan, run OCR on it first.');
  }
  const { info } = await pdf.getMetadata();
  const title = 'Title' in info && typeof info.Title === 'string' ? toLabel(info.Title) : '';
  const warnings = [
    ...warn(emptyPages, (pages) => `No text was found on ${pages}. Scanned pages need OCR first.`),
    ...warn(damagedPages, (pages) => `The file is damaged on ${pages}, which could not be read.`),
  ];
  return { ...(title && { title }), sections, warnings };
}

const damaged = () => new UserError('it is damaged or not a PDF. Export it again.');

function open(data: Uint8Array): Promise<PDFDocumentProxy> {
  return getDocument({
    data,
    // Chinese, Japanese and Korean fonts often name one of these maps instead of embedding their own.
    cMapUrl: shipped('cmaps'),
    standardFontDataUrl: shipped('standard_fonts'),
    isEvalSupported: false,
    verbosity: VerbosityLevel.ERRORS,
  }).promise.catch((error: Error) => {
    if (error.name !== 'PasswordException') throw damaged();
    throw new UserError('it is protected by a password. Save a copy without one.');
  });
}

async function textOfPage(pdf: PDFDocumentProxy, number: number): Promise<string> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  page.cleanup();
  const pieces = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : ''));
  return pieces.join('').trim();
}

function warn(pages: number[], sentence: (pages: string) => string): string[] {
  if (pages.length === 0) return [];
  const more = pages.length > MAX_PAGES_NAMED ? ` and ${pages.length - MAX_PAGES_NAMED} more` : '';
  return [sentence(`${pages.length === 1 ? 'page' : 'pages'} ${pages.slice(0, MAX_PAGES_NAMED).join(', ')}${more}`)];
}
