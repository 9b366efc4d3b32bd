// Starts and ends the file of a package that is made in memory.
#ifndef POLYGLOT_DETAIL_ASSEMBLY_HPP
#define POLYGLOT_DETAIL_ASSEMBLY_HPP

#include "../source.hpp"
#include "loader.hpp"

namespace polyglot::detail::updates {

/// Long sections are made in blocks of about this many bytes, which stay in the processor's nearest cache.
inline constexpr u32 block_size = 16384;

template <class Unsigned>
POLYGLOT_INLINE void store(u8* at, Unsigned value) noexcept {
    if constexpr (little_endian) {
        std::memcpy(at, &value, sizeof value);
    } else {
        for (std::size_t i = 0; i < sizeof value; ++i) at[i] = static_cast<u8>(value >> 8 * i);
    }
}

POLYGLOT_INLINE void store_unsigned(u8* at, u32 size, u64 value) noexcept {
    switch (size) {
        case 1: return store(at, static_cast<u8>(value));
        case 2: return store(at, static_cast<u16>(value));
        case 4: return store(at, static_cast<u32>(value));
        default: return store(at, value);
    }
}

POLYGLOT_INLINE void store_pointer(u8* data, u32 at, u32 target) noexcept { store(data + at, target - at - 1); }

POLYGLOT_INLINE void store_span(u8* data, u32 at, u32 start, u32 count) noexcept {
    store(data + at, u64{count} << 32 | ((start - at) & mask_of(count)));
}

POLYGLOT_INLINE u32 span_start(const u8* data, u32 at) noexcept { return at + load<u32>(data + at); }
POLYGLOT_INLINE u32 span_count(const u8* data, u32 at) noexcept { return load<u32>(data + at + 4); }

POLYGLOT_INLINE std::string_view span_text(const u8* data, u32 at) noexcept {
    return {object_at<char>(data + span_start(data, at)), span_count(data, at)};
}

inline section new_section(section_kind kind, u32 id, u32 slot, u32 count, u32 stride) noexcept {
    return {kind, id, slot, count, 0, 0, stride};
}

/// Gives each section its position and size. Returns the file's size, or 0 if that is over the limit.
inline u32 arrange(std::string_view schema, list<section>& sections, u64 limit = limits::package_size) noexcept {
    u64 end = align_up(u64{header::size} + schema.size(), 8) + u64{sections.size()} * directory_entry_size;
    for (section& one : sections) {
        const u64 size = u64{one.count} * one.stride;
        if (size > limit || end > limit) return 0;
        one.position = static_cast<u32>(end), one.size = static_cast<u32>(size);
        end = align_up(end + size, 8);
    }
    return end > limit || end > limits::package_size ? 0 : static_cast<u32>(end);
}

/// A header, schema and directory, followed by zeros. Null if there is not enough memory.
inline u8* start_file(std::string_view schema, const list<section>& sections, u32 size, storage& owner) noexcept {
    u8* const data = static_cast<u8*>(std::calloc(size, 1));
    if (!data) return nullptr;
    owner = {data, size, data, [](void* block, std::size_t) { std::free(block); }};
    std::memcpy(data, "\x89PGLT\r\n\x1a", 8);
    store(data + header::version, format_version);
    store(data + header::file_size, size);
    store(data + header::fingerprint, xxh64_of_long(schema.data(), schema.size()));
    store(data + header::schema_size, static_cast<u32>(schema.size()));
    store(data + header::section_count, sections.size());
    std::memcpy(data + header::size, schema.data(), schema.size());
    u8* at = data + align_up(header::size + schema.size(), 8);
    for (const section& one : sections) {
        for (const u32 word : {static_cast<u32>(one.kind), one.id, one.slot, one.count, one.position, one.size}) {
            store(at, word);
            at += 4;
        }
    }
    return data;
}

/// Of a package or a patch.
inline u64 checksum_of(const u8* data, std::size_t size) noexcept {
    return xxh64_of_long(data + header::checked_from, size - header::checked_from);
}

inline std::string joined(std::initializer_list<std::string_view> pieces) {
    std::string text;
    for (const std::string_view piece : pieces) text.append(piece);
    return text;
}

}  // namespace polyglot::detail::updates

#endif
