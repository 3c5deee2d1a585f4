// The steps of a launch that need a script: values kept by the platform's window, forms that send themselves,
// and telling the platform that registration is over.
const PATIENCE_MS = 2000;

const platform = window.parent === window ? window.opener : window.parent;
const step = document.querySelector("[data-step]");
const { frame, origin, state } = step.dataset;

function keeper() {
  try {
    return (frame !== "_parent" && platform.frames[frame]) || platform;
  } catch {
    return platform; // It has no frame of that name.
  }
}

// The platform's reply, or null if it refuses or stays silent.
function ask(subject, more = {}) {
  const target = keeper();
  if (!target) return null;
  const message = { subject, message_id: `${subject} ${state}`, key: `ascertain_${state}`, ...more };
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
