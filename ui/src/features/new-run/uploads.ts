import { LARGEST_UPLOAD, type Upload } from "../../backend";

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** What is pasted has no path, so the page reads it and not the shell. */
export async function readPasted(file: File): Promise<Upload> {
  const name = file.name || "pasted";
  if (file.size > LARGEST_UPLOAD) {
    throw {
      message: `${name} is larger than the ${LARGEST_UPLOAD / 2 ** 20} MB that an attachment may be.`,
      hint: "Attach the part that matters, or name the file in the instruction.",
    };
  }
  return { name, base64: await base64Of(file) };
}

/** Pasted pictures all have one name, so only the content tells whether a file is there already. */
export function withUploads(files: Upload[], added: Upload[]): Upload[] {
  const all = [...files];
  for (const upload of added) {
    if (!all.some(({ name, base64 }) => name === upload.name && base64 === upload.base64)) all.push(upload);
  }
  return all;
}
