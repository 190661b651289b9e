// The exceptions that sunlit throws, and the way it reports warnings.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace sunlit {

/// Bad input, options or output. The message is one line: where, what was found, what would work.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Thrown by work that the caller asked to stop.
class Cancelled : public Error {
public:
    Cancelled() : Error("cancelled") {}
};

/// Receives one line about something that was odd but did not stop the work. May be empty.
using WarningHandler = std::function<void(const std::string&)>;

}  // namespace sunlit
