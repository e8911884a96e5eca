/** The reasons for which a message's files, resources or prompt cannot be used. */
export const ATTACHMENT_REASONS = {
  file_empty: { code: "invalid_request", en: ['"{{name}}" is empty.'], ko: ['"{{name}}" 파일이 비어 있습니다.'] },
  file_kind_unsupported: {
    code: "invalid_request",
    en: ['"{{name}}" is not a text file or a PDF. Save or export it as one of those.'],
    ko: ['"{{name}}" 파일은 텍스트나 PDF가 아닙니다. 텍스트나 PDF로 저장해서 첨부해 주세요.'],
  },
  file_not_utf8: {
    code: "invalid_request",
    en: ['"{{name}}" is not in the UTF-8 encoding. Save it as UTF-8; in Excel, choose "CSV UTF-8".'],
    ko: ['"{{name}}" 파일의 인코딩이 UTF-8이 아닙니다. UTF-8로 저장해 주세요. 엑셀에서는 "CSV UTF-8"을 고르면 됩니다.'],
  },
  file_has_nul: {
    code: "invalid_request",
    en: ['"{{name}}" has NUL characters, as UTF-16 and binary data do. Save it as UTF-8 text without them.'],
    ko: ['"{{name}}" 파일에 NUL 문자가 있습니다. UTF-16이나 바이너리일 수 있으니, NUL이 없는 UTF-8로 저장해 주세요.'],
  },
  pdf_without_text: {
    code: "invalid_request",
    en: [
      '"{{name}}" has no text to read, as is usual for a scanned PDF. Run OCR on it, or attach its pages as images.',
    ],
    ko: ['"{{name}}" 파일에 읽을 수 있는 글자가 없습니다. 스캔한 PDF라면 OCR을 거치거나 이미지로 첨부해 주세요.'],
  },
  pdf_locked: {
    code: "invalid_request",
    en: ['"{{name}}" is locked with a password. Save a copy without one.'],
    ko: ['"{{name}}" 파일은 암호로 잠겨 있습니다. 암호를 푼 사본을 첨부해 주세요.'],
  },
  pdf_broken: {
    code: "invalid_request",
    en: ['"{{name}}" is damaged, or is not a PDF. Download or export it again.'],
    ko: ['"{{name}}" 파일이 손상되었거나 PDF가 아닙니다. 다시 내려받거나 내보내 주세요.'],
  },
  pdf_encoding_unsupported: {
    code: "invalid_request",
    en: ['"{{name}}" has a font in an encoding that Madang cannot read ({{encoding}}). Print it to a new PDF.'],
    ko: ['"{{name}}" 파일의 글꼴 인코딩({{encoding}})은 읽을 수 없습니다. 새 PDF로 인쇄해서 첨부해 주세요.'],
  },
  pdf_too_many_pages: {
    code: "invalid_request",
    en: ['"{{name}}" takes the message past {{limit}} pages of PDF. Attach fewer pages.'],
    ko: ['"{{name}}" 파일을 더하면 한 메시지의 한도인 PDF {{limit}}쪽을 넘습니다. 쪽수를 줄여 주세요.'],
  },
  pdf_too_large: {
    code: "invalid_request",
    en: ['"{{name}}" holds more than {{megabytes}} MB of text and drawings once it is unpacked. Attach fewer pages.'],
    ko: ['"{{name}}" 파일은 압축을 풀면 글과 도형이 {{megabytes}}MB를 넘습니다. 쪽수를 줄여 주세요.'],
  },
  resource_not_read: {
    en: ["{{uri}} could not be read from {{slug}}. {{cause}}"],
    ko: ["{{slug}} 서버에서 {{uri}} 리소스를 읽지 못했습니다. {{cause}}"],
  },
  resource_empty: {
    code: "not_found",
    en: ["The server answered with no contents."],
    ko: ["서버의 응답에 내용이 없습니다."],
  },
  prompt_not_filled: {
    en: ['The prompt "{{name}}" could not be fetched from {{slug}}. {{cause}}'],
    ko: ["{{slug}} 서버에서 {{name}} 프롬프트를 가져오지 못했습니다. {{cause}}"],
  },
  prompt_not_listed: {
    code: "not_found",
    en: ["Your revision of the server has no such prompt."],
    ko: ["사용 중인 리비전에는 그런 프롬프트가 없습니다."],
  },
  prompt_empty: {
    code: "protocol_error",
    en: ["The server answered with no messages."],
    ko: ["서버의 응답에 메시지가 없습니다."],
  },
  message_too_large: {
    code: "too_large",
    en: [
      "With its prompt and resources, the message is over its limit of {{parts}} parts, {{textMegabytes}} MB of text or {{fileMegabytes}} MB of files.",
      "Send them in several messages.",
    ],
    ko: [
      "프롬프트와 리소스를 합친 메시지가 한도({{parts}}개 부분, 글 {{textMegabytes}}MB, 파일 {{fileMegabytes}}MB)를 넘습니다.",
      "여러 메시지로 나누어 보내 주세요.",
    ],
  },
} as const;
