import { strToU8, zipSync } from 'fflate';

export const latinPage = (text) => `BT /Latin 12 Tf 20 700 Td (${text}) Tj ET`;
export const japanesePage = (text) =>
  `BT /Japanese 12 Tf 20 700 Td <${Buffer.from(text, 'utf16le').swap16().toString('hex')}> Tj ET`;
export const SCANNED_PAGE = 'q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q';

// The Japanese font is not embedded, and has no map to Unicode but the predefined ones that it names.
const FONTS = `/Latin << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>
  /Japanese << /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H /DescendantFonts [<<
    /Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3
    /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >>
    /FontDescriptor << /Type /FontDescriptor /FontName /HeiseiMin-W3 /Flags 6 >> >>] >>`;

export const PASSWORD = `/ID [<00> <00>]
  /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <${'ab'.repeat(32)}> /U <${'cd'.repeat(32)}> >>`;

/** A PDF with one page for each content stream. */
export function pdf(pages, { trailer = '', filter = '' } = {}) {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, page) => `${3 + 2 * page} 0 R`).join(' ')}]
      /MediaBox [0 0 612 792] /Resources << /Font << ${FONTS} >> >> >>`,
    ...pages.flatMap((content, page) => [
      `<< /Type /Page /Parent 2 0 R /Contents ${4 + 2 * page} 0 R >>`,
      `<< /Length ${content.length} ${filter} >>\nstream\n${content}\nendstream`,
    ]),
  ];
  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [position, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${position + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${trailer} >>\nstartxref\n${body.length}\n%%EOF`;
  return Buffer.from(body + table + end, 'latin1');
}

export const paragraph = (text, style = '') =>
  `<w:p>${style && `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>`}<w:r><w:t>${text}</w:t></w:r></w:p>`;

export const table = (rows) =>
  `<w:tbl>${rows.map((row) => `<w:tr>${row.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join('')}</w:tr>`).join('')}</w:tbl>`;

export function docx(...body) {
  const xml = `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
    <w:body>${body.join('')}</w:body></w:document>`;
  return Buffer.from(zipSync({ 'word/document.xml': strToU8(xml) }, { level: 0 }));
}
