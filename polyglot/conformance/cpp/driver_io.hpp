// The driver's pipe. Requests are words: numbers in decimal, text as its length, a colon and its bytes in hex.
#ifndef POLYGLOT_DRIVER_IO_HPP
#define POLYGLOT_DRIVER_IO_HPP

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace polyglot::conformance {

/// Reads a number as its low 64 bits. False at the end of the input.
inline bool read_number(std::uint64_t& value) {
    int letter = std::getchar();
    const bool negative = letter == '-';
    if (negative) letter = std::getchar();
    for (value = 0; letter >= '0' && letter <= '9'; letter = std::getchar()) {
        value = value * 10 + static_cast<std::uint64_t>(letter - '0');
    }
    if (negative) value = 0 - value;
    return letter != EOF;
}

inline std::uint64_t number() {
    std::uint64_t value = 0;
    read_number(value);
    return value;
}

inline std::string text() {
    const auto digit = [] {
        const int letter = std::getchar();
        return letter <= '9' ? letter - '0' : letter - 'a' + 10;
    };
    std::string bytes;
    for (std::uint64_t left = number(); left; --left) {
        const int high = digit();
        bytes += static_cast<char>(high << 4 | digit());
    }
    std::getchar();
    return bytes;
}

/// Replies are lines of JSON. The buffer is plain code, which is quick even when it is not optimised.
class output {
public:
    void put(char letter) {
        if (used_ == sizeof buffer_) flush();
        buffer_[used_++] = letter;
    }

    void raw(const char* letters) {
        while (*letters) put(*letters++);
    }

    void natural(std::uint64_t value) {
        if (value >= 10) natural(value / 10);
        put(static_cast<char>('0' + value % 10));
    }

    void integer(std::int64_t value) {
        const auto bits = static_cast<std::uint64_t>(value);
        if (value < 0) put('-');
        natural(value < 0 ? 0 - bits : bits);
    }

    void quoted(std::string_view bytes) {
        put('"');
        for (const char *at = bytes.data(), *end = at + bytes.size(); at != end; ++at) {
            const auto byte = static_cast<unsigned char>(*at);
            if (byte >= 0x20 && byte != '"' && byte != '\\') {
                put(*at);
            } else {
                raw("\\u00");
                put("0123456789abcdef"[byte >> 4]);
                put("0123456789abcdef"[byte & 15]);
            }
        }
        put('"');
    }

    /// A list's items each start with `next`.
    void open() { put('['), first_ = true; }
    void next() {
        if (!first_) put(',');
        first_ = false;
    }
    void close() { put(']'), first_ = false; }

    void flush() {
        std::fwrite(buffer_, 1, used_, stdout);
        std::fflush(stdout);
        used_ = 0;
    }

private:
    char buffer_[1 << 16];
    std::size_t used_ = 0;
    bool first_ = true;
};

}  // namespace polyglot::conformance

#endif
