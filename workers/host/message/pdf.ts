import { LIMITS } from "../../contract/limits.ts";
import { type ApiError, apiError } from "../../platform/errors.ts";
import { openCMaps } from "./pdf-cmaps.ts";
import { exceededUnpackedLimit } from "./pdf-streams.ts";

const MAX_TEXT_MEGABYTES = 8;

/** How many more pages of PDF a message may have. Reading a PDF lowers it. */
export interface PageBudget {
  pages: number;
}

/** Reads the text of a PDF, with a mark before each page. Throws an `ApiError` that names the file and the cause. */
export async function readPdfText(name: string, bytes: Uint8Array, budget: PageBudget): Promise<string> {
  const megabytes = exceededUnpackedLimit(bytes);
  if (megabytes) throw apiError("pdf_too_large", { name, megabytes });
  const { extractText, getDocumentProxy } = await import("unpdf");
  const cMaps = openCMaps();
  const refuse = (error: unknown): never => {
    throw explainFailure(name, error);
  };
  // PDF.js takes the bytes that it is given away from their owner.
  const pdf = await getDocumentProxy(bytes.slice(), { ...cMaps.options, verbosity: 0 }).catch(refuse);
  try {
    if (pdf.numPages > budget.pages) {
      throw apiError("pdf_too_many_pages", { name, limit: LIMITS.pdfPagesPerMessage.toLocaleString("en") });
    }
    budget.pages -= pdf.numPages;
    const pages: string[] = [];
    let length = 0;
    for (let number = 1; number <= pdf.numPages; number++) {
      const text = (await extractText(pdf, { pages: [number] }).catch(refuse)).text.join("").trim();
      length += text.length;
      if (length > MAX_TEXT_MEGABYTES * 2 ** 20)
        throw apiError("pdf_too_large", { name, megabytes: MAX_TEXT_MEGABYTES });
      pages.push(text ? `[Page ${number}]\n${text}` : `[Page ${number} has no text.]`);
    }
    // PDF.js leaves out the text of a font that it cannot decode, and says nothing.
    const [encoding] = cMaps.missing;
    if (encoding) throw apiError("pdf_encoding_unsupported", { name, encoding });
    if (length === 0) throw apiError("pdf_without_text", { name });
    return pages.join("\n\n");
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function explainFailure(name: string, error: unknown): ApiError {
  return apiError(error instanceof Error && error.name === "PasswordException" ? "pdf_locked" : "pdf_broken", { name });
}
