// Ending the process cleanly on Ctrl-C, and when it runs out of memory or threads.
#pragma once

namespace sunlit::app {

/// From now on SIGINT, SIGTERM and SIGHUP remove unfinished files and end the process at once, in
/// any phase of its work. A closed pipe or a file size limit becomes an ordinary error. So does a
/// lack of memory or threads where no caller can catch it: in a destructor or a oneTBB worker.
void exit_cleanly_on_signals();

}  // namespace sunlit::app
