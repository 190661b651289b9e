// Typed access to a TOML table, with messages that name the file and the line.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <sunlit/settings.hpp>
#include <vector>

#include "core/base/parse_value.hpp"

namespace sunlit {

/// Each getter returns nothing for an absent key, and throws Error for a wrong type or value.
/// The keys that were requested are the valid ones: `reject_unknown_keys` checks for the rest.
class Table {
public:
    static Table parse(const std::filesystem::path& file);

    std::optional<double> get_number(const std::string& key, Range range = {});
    std::optional<int> get_integer(const std::string& key, Range range);
    std::optional<std::string> get_text(const std::string& key);
    std::optional<Vec3> get_vector(const std::string& key);
    /// A vector, or one number for all three axes.
    std::optional<Vec3> get_extent(const std::string& key);
    std::optional<Vec3> get_direction(const std::string& key);
    std::optional<Color> get_color(const std::string& key, Preset preset);
    std::optional<Table> get_table(const std::string& key);
    /// The tables of `[[key]]`.
    std::vector<Table> get_tables(const std::string& key);
    /// The value in the form that the command line takes. A repeatable option may have an array.
    Settings get_settings(const std::string& key, const OptionDescription& option);

    template <class Enum>
    std::optional<Enum> get_choice(const std::string& key, const Names<Enum>& names) {
        std::optional<Enum> choice;
        if (const std::optional<std::string> word = get_text(key)) {
            with_error_context(key, [&] { choice = names.parse(*word); });
        }
        return choice;
    }

    /// Runs `step`, and puts the location of `key` in front of any Error that it throws.
    void with_error_context(const std::string& key, const std::function<void()>& step) const;
    /// Gives the table's location if it has no such key.
    [[noreturn]] void fail(const std::string& key, const std::string& cause) const;
    void reject_unknown_keys() const;

private:
    struct State;
    explicit Table(std::shared_ptr<State> state) : state_(std::move(state)) {}
    template <class Convert>
    auto read(const std::string& key, const Convert& convert);
    [[nodiscard]] std::string format_context(const std::string& key) const;

    std::shared_ptr<State> state_;
};

}  // namespace sunlit
