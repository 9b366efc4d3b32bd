// What opening a package gives: the package, or why it was refused.
#ifndef POLYGLOT_RESULT_HPP
#define POLYGLOT_RESULT_HPP

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace polyglot {

/// Every reader, in any language, gives the same reason for the same file.
enum class reason {
    io, not_a_package, version, size, checksum, damaged, groups, dependency, schema, patch,
    // Of the model and of saves. `index` stands where other languages have an error of their own.
    strict, readonly, bad_key, wrong_type, has_parent, cycle, root, depth, broken_link, value, out_of_step, index,
};

constexpr std::string_view name_of(reason value) noexcept {
    constexpr const char* names[] = {"io",      "not_a_package", "version",    "size",   "checksum",
                                     "damaged", "groups",        "dependency", "schema", "patch",
                                     "strict", "readonly", "bad_key", "wrong_type", "has_parent", "cycle", "root",
                                     "depth", "broken_link", "value", "out_of_step", "index"};
    return names[static_cast<int>(value)];
}

struct error {
    polyglot::reason reason = polyglot::reason::io;
    std::string message;
};

/// A value or an error. Using the value of a failed result prints the error and aborts.
template <class T>
class [[nodiscard]] result {
public:
    result(T&& value) : value_(std::move(value)) {}
    result(polyglot::error failure) : error_(std::move(failure)) {}

    bool has_value() const noexcept { return value_.has_value(); }
    explicit operator bool() const noexcept { return has_value(); }
    const polyglot::error& error() const noexcept { return error_; }

    T& value() & noexcept { return need_value(), *value_; }
    const T& value() const& noexcept { return need_value(), *value_; }
    T value() && noexcept { return std::move(value()); }
    T& operator*() & noexcept { return value(); }
    const T& operator*() const& noexcept { return value(); }
    T operator*() && noexcept { return std::move(value()); }
    T* operator->() noexcept { return &value(); }
    const T* operator->() const noexcept { return &value(); }

private:
    void need_value() const noexcept {
        if (value_) return;
        std::fprintf(stderr, "polyglot: %s\n", error_.message.c_str());
        std::abort();
    }

    std::optional<T> value_;
    polyglot::error error_;
};

namespace detail {

/// Empty if all went well.
using failure = std::optional<error>;

inline failure refuse(reason why, const char* message, std::string_view detail = {}) {
    return error{why, std::string(message).append(detail)};
}

inline failure damaged(const char* fault) { return refuse(reason::damaged, "the package is damaged: ", fault); }

}  // namespace detail
}  // namespace polyglot

#endif
