// A worker, because browsers slow a hidden tab's own timers to once a minute.
setInterval(() => postMessage(0), 1000);
