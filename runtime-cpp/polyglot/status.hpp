// How writes and loads fail: as a value, or through an exception or a handler where no value can be returned.
#ifndef POLYGLOT_STATUS_HPP
#define POLYGLOT_STATUS_HPP

#include <exception>

#include "result.hpp"

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define POLYGLOT_EXCEPTIONS 1
#else
#define POLYGLOT_EXCEPTIONS 0
#endif

namespace polyglot {

class model_error : public std::exception {
public:
    explicit model_error(polyglot::error failure) noexcept : error_(std::move(failure)) {}

    polyglot::reason reason() const noexcept { return error_.reason; }
    const char* what() const noexcept override { return error_.message.c_str(); }

private:
    polyglot::error error_;
};

/// Called in place of throwing `model_error` where exceptions are off. If it returns, the write is left undone.
inline void (*model_error_handler)(const error&) = [](const error& failure) {
    std::fprintf(stderr, "polyglot: %s\n", failure.message.c_str());
    std::abort();
};

/// True if all went well.
class [[nodiscard]] status {
public:
    status() noexcept = default;
    status(polyglot::error failure) : error_(new polyglot::error(std::move(failure))) {}
    status(const status& other) : error_(other.error_ ? new polyglot::error(*other.error_) : nullptr) {}
    status& operator=(status other) noexcept {
        std::swap(error_, other.error_);
        return *this;
    }
    ~status() { delete error_; }

    explicit operator bool() const noexcept { return !error_; }
    /// Only for a status that is false.
    const polyglot::error& error() const noexcept { return *error_; }

    /// Throws `model_error`, or calls the handler, unless all went well.
    void raise() const {
        if (!error_) return;
#if POLYGLOT_EXCEPTIONS
        throw model_error(*error_);
#else
        model_error_handler(*error_);
#endif
    }

private:
    polyglot::error* error_ = nullptr;
};

namespace detail {

/// If the handler returns, the value is null or empty.
template <class T>
T value_or_raise(result<T>&& outcome) {
    if (outcome) return std::move(*outcome);
    status(outcome.error()).raise();
    return T();
}

template <class... Parts>
std::string joined(const Parts&... parts) {
    std::string whole;
    (whole.append(parts), ...);
    return whole;
}

}  // namespace detail
}  // namespace polyglot

#endif
