// The steps of a launch that need a script: values kept in place of a cookie, forms that send themselves,
// and telling the platform that registration is over.
const PATIENCE_MS = 2000;

const platform = window.parent === window ? window.opener : window.parent;
const step = document.querySelector("[data-step]");
const { frame, origin, state } = step.dataset;
const key = `ascertain_${state}`;

function keeper() {
  try {
    return (frame !== "_parent" && platform.frames[frame]) || platform;
  } catch {
    return platform; // It has no frame of that name.
  }
}

function askOurselves({ value }) {
  try {
    if (value) sessionStorage.setItem(key, value);
    return { value: sessionStorage.getItem(key) };
  } catch {
    return null; // The browser gives this frame no storage.
  }
}

// The keeper's reply, or null if it refuses or stays silent.
function ask(subject, more = {}) {
  if (frame === "_self") return askOurselves(more);
  const target = keeper();
  if (!target) return null;
  const message = { subject, message_id: `${subject} ${state}`, key, ...more };
  return new Promise((resolve) => {
    addEventListener("message", ({ data, origin: from }) => {
      if (from === origin && data?.subject === `${subject}.response` && data.message_id === message.message_id) {
        resolve(data.error ? null : data);
      }
    });
    setTimeout(resolve, PATIENCE_MS, null);
    target.postMessage(message, origin);
  });
}

const steps = {
  async keep() {
    const kept = await ask("lti.put_data", { value: step.dataset.proof });
    location.replace(kept ? step.dataset.onward : step.href);
  },
  async recall() {
    step.elements.proof.value = (await ask("lti.get_data"))?.value ?? "";
    step.submit();
  },
  send: () => step.submit(),
  close: () => platform?.postMessage({ subject: "org.imsglobal.lti.close" }, "*"),
};
steps[step.dataset.step]();
