// Reads the notation of the embedded schema, which patches use too.
#ifndef POLYGLOT_DETAIL_VARINT_READER_HPP
#define POLYGLOT_DETAIL_VARINT_READER_HPP

#include <string_view>

#include "bytes.hpp"

namespace polyglot::detail {

/// After the first fault every number reads as 0, which ends all loops.
class varint_reader {
protected:
    explicit varint_reader(std::string_view bytes) noexcept : rest_(bytes) {}

    bool need(bool condition, const char* fault) noexcept {
        if (!condition && !fault_) fault_ = fault;
        return !fault_;
    }

    u64 number() noexcept {
        u64 value = 0;
        for (u32 shift = 0; need(!rest_.empty(), "it ends early"); shift += 7) {
            const u8 byte = static_cast<u8>(rest_.front());
            rest_.remove_prefix(1);
            if (!need(shift < 63 || byte < 2, "a number is out of range")) break;
            value |= u64{byte & 0x7Fu} << shift;
            if (byte < 0x80) return value;
        }
        return 0;
    }

    u32 below(u32 bound) noexcept {
        const u64 value = number();
        return need(value < bound, "a number is out of range") ? static_cast<u32>(value) : 0;
    }

    bool flag() noexcept { return below(2) != 0; }

    u32 count() noexcept {
        const u64 value = number();
        return need(value <= rest_.size(), "it ends early") ? static_cast<u32>(value) : 0;
    }

    std::string_view blob() noexcept {
        const u32 size = count();
        const std::string_view bytes(rest_.data(), size);
        rest_.remove_prefix(size);
        return bytes;
    }

    std::string_view rest_;
    const char* fault_ = nullptr;
};

}  // namespace polyglot::detail

#endif
