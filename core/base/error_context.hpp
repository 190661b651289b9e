// Turning exceptions into messages.
#pragma once

#include <exception>
#include <new>
#include <string>
#include <sunlit/error.hpp>

namespace sunlit {

/// Calls `function`, and puts `context` in front of the message of any Error that it throws.
template <class Function>
auto with_error_context(const std::string& context, const Function& function) {
    try {
        return function();
    } catch (const Error& error) {
        throw Error(context + ": " + error.what());
    }
}

/// What to tell the user about an exception.
inline std::string get_error_message(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
        return "out of memory; try a smaller --resolution or model, or fewer --threads";
    }
    return error.what();
}

}  // namespace sunlit
