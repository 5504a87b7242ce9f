// The four model APIs, each as far as its client needs: read a request, name a tool, and reply.

import { randomUUID } from "node:crypto";

const [INPUT, OUTPUT] = [1000, 50];
const CLOSING = "The scripted turn is over.";
const id = (prefix) => `${prefix}_${randomUUID().replaceAll("-", "")}`;
const partsOf = (content) => (typeof content === "string" ? [{ text: content }] : (content ?? []));
const textsOf = (parts) => parts.map((part) => part.text).filter(Boolean);
const shell = (name, step) => ({ name, input: { command: step.run, description: "A scripted command" } });

const anthropic = {
  route: /\/messages$/,
  read(body) {
    const parts = body.messages.flatMap((message) => partsOf(message.content));
    const results = parts.filter((part) => part.type === "tool_result").map((part) => JSON.stringify(part.content));
    return { texts: textsOf(parts), results, tools: (body.tools ?? []).map((tool) => tool.name) };
  },
  call: (step) =>
    step.run ? shell("Bash", step) : { name: "Write", input: { file_path: step.write, content: step.text } },
  reply(call, model) {
    const block = call ? { type: "tool_use", id: id("toolu"), ...call } : { type: "text", text: CLOSING };
    const usage = { input_tokens: INPUT, output_tokens: OUTPUT };
    const stop_reason = call ? "tool_use" : "end_turn";
    const whole = { id: id("msg"), type: "message", role: "assistant", model, content: [block], stop_reason, usage };
    const [empty, delta] = call
      ? [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(call.input) }]
      : [{ text: "" }, { type: "text_delta", text: CLOSING }];
    const events = [
      { type: "message_start", message: { ...whole, content: [], stop_reason: null } },
      { type: "content_block_start", index: 0, content_block: { ...block, ...empty } },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
    return { whole, events };
  },
};

const gemini = {
  route: /:(streamG|g)enerateContent$/,
  read(body) {
    const parts = body.contents.flatMap((content) => content.parts);
    const results = parts.filter((part) => part.functionResponse).map((part) => JSON.stringify(part.functionResponse));
    const tools = (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map((tool) => tool.name);
    return { texts: textsOf(parts), results, tools };
  },
  call: (step) =>
    step.run
      ? shell("run_shell_command", step)
      : { name: "write_file", input: { file_path: step.write, content: step.text } },
  reply(call) {
    const parts = [call ? { functionCall: { name: call.name, args: call.input } } : { text: CLOSING }];
    const whole = {
      candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: INPUT, candidatesTokenCount: OUTPUT, totalTokenCount: INPUT + OUTPUT },
    };
    return { whole, events: [whole] };
  },
};

const responses = {
  route: /\/responses$/,
  read: (body) => ({
    texts: textsOf(body.input.flatMap((item) => partsOf(item.content))),
    results: body.input.filter((item) => item.type?.endsWith("_output")).map((item) => JSON.stringify(item.output)),
    tools: (body.tools ?? []).map((tool) => tool.name ?? tool.type),
  }),
  call(step) {
    if (step.run) return { type: "function_call", name: "exec_command", arguments: JSON.stringify({ cmd: step.run }) };
    const added = step.text.trimEnd().replace(/^/gm, "+");
    const input = `*** Begin Patch\n*** Add File: ${step.write}\n${added}\n*** End Patch\n`;
    return { type: "custom_tool_call", name: "apply_patch", input };
  },
  reply(call) {
    const message = { type: "message", role: "assistant", content: [{ type: "output_text", text: CLOSING }] };
    const item = { id: id("item"), ...(call ? { ...call, call_id: id("call") } : message) };
    const usage = { input_tokens: INPUT, output_tokens: OUTPUT, total_tokens: INPUT + OUTPUT };
    const whole = { id: id("resp"), output: [item], usage };
    const events = [
      { type: "response.created", response: { id: whole.id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: whole },
    ];
    return { whole, events };
  },
};

const chat = {
  route: /\/chat\/completions$/,
  read: (body) => ({
    texts: textsOf(body.messages.flatMap((message) => partsOf(message.content))),
    results: body.messages.filter((message) => message.role === "tool").map((message) => JSON.stringify(message)),
    tools: (body.tools ?? []).map((tool) => tool.function.name),
  }),
  call: (step) =>
    step.run ? shell("bash", step) : { name: "write", input: { filePath: step.write, content: step.text } },
  reply(call, model) {
    const invocation = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const message = call
      ? { role: "assistant", tool_calls: [{ index: 0, id: id("call"), type: "function", function: invocation }] }
      : { role: "assistant", content: CLOSING };
    const usage = { prompt_tokens: INPUT, completion_tokens: OUTPUT, total_tokens: INPUT + OUTPUT };
    const head = { id: id("chat"), created: 0, model, usage };
    const choice = { index: 0, finish_reason: call ? "tool_calls" : "stop" };
    return {
      whole: { ...head, choices: [{ ...choice, message }] },
      events: [{ ...head, choices: [{ ...choice, delta: message }] }, "[DONE]"],
    };
  },
};

export const APIS = [anthropic, gemini, responses, chat];
