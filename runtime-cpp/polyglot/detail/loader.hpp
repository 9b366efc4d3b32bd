// Takes bytes through every check, in the order that gives each reader the same reason.
#ifndef POLYGLOT_DETAIL_LOADER_HPP
#define POLYGLOT_DETAIL_LOADER_HPP

#include "../result.hpp"
#include "checker.hpp"
#include "directory.hpp"
#include "schema_parser.hpp"

namespace polyglot::detail {

namespace header {
inline constexpr u32 checksum = 8, checked_from = 16, version = 16, file_size = 20, fingerprint = 24, schema_size = 32,
                     section_count = 36, size = 40;
}

inline constexpr u32 format_version = 1;

inline failure check_header(const u8* data, std::size_t size) {
    if (size < header::size || std::memcmp(data, "\x89PGLT\r\n\x1a", 8) != 0) {
        return refuse(reason::not_a_package, "this is not a Polyglot package");
    }
    if (const u32 version = load<u32>(data + header::version); version != format_version) {
        return refuse(reason::version, "this reader does not know the package's format version, ",
                      std::to_string(version));
    }
    if (size != load<u32>(data + header::file_size) || size > limits::package_size) {
        return refuse(reason::size, "the package is cut short, has bytes added, or is too large");
    }
    return {};
}

inline bool have_same_groups(const schema_tables& a, const schema_tables& b) noexcept {
    bool same = a.groups.count == b.groups.count;
    for (u32 i = 0; same && i < a.groups.count; ++i) {
        same = a.names[a.groups.first + i].text == b.names[b.groups.first + i].text;
    }
    return same;
}

inline std::string groups_of(const schema_tables& schema) {
    std::string listed;
    for (u32 i = 0; i < schema.groups.count; ++i)
        listed.append(i ? ", " : "").append(schema.names[schema.groups.first + i].text);
    return listed.empty() ? "none" : listed;
}

/// All that follows the checksum in the order of reasons. With no checksum to advance, it touches no section.
inline failure read_body(const schema_tables& known, schema_tables& foreign, running_hash* checksum, image& package) {
    const u8* data = package.data;
    const u32 schema_size = package.u32_at(header::schema_size);
    if (schema_size > package.size - header::size) return damaged("its schema leaves the file");
    const std::string_view encoded(object_at<char>(data + header::size), schema_size);
    const bool takes_any = known.encoded.empty();
    package.schema = !takes_any && encoded == known.encoded ? &known : &foreign;
    if (const char* fault = package.schema == &known ? nullptr : schema_parser::parse(encoded, foreign)) {
        return refuse(reason::damaged, "the package's schema is damaged: ", fault);
    }
    if (package.schema->fingerprint != load<u64>(data + header::fingerprint)) {
        return damaged("its schema does not match the fingerprint");
    }
    if (!takes_any && !have_same_groups(*package.schema, known)) {
        return refuse(reason::groups, "the package's groups are ",
                      groups_of(*package.schema).append(", but this program's are ").append(groups_of(known)));
    }
    const u32 directory = static_cast<u32>(align_up(header::size + schema_size, 8));
    if (const char* fault = read_directory(package, directory, package.u32_at(header::section_count)))
        return damaged(fault);
    if (const char* fault = checksum ? checker(package, *checksum).check_all() : nullptr) return damaged(fault);
    return {};
}

/// Reads and checks a package by its own schema: `known` if it has the same bytes, or else one parsed into `foreign`.
/// If `known` is empty, the package may have any groups.
inline failure read_image(const u8* data, std::size_t size, const schema_tables& known, bool trusted,
                          schema_tables& foreign, image& package) {
    if (failure failed = check_header(data, size)) return failed;
    package.data = data;
    package.size = static_cast<u32>(size);
    running_hash checksum(data + header::checked_from, size - header::checked_from);
    failure failed = read_body(known, foreign, trusted ? nullptr : &checksum, package);
    if (!trusted && checksum.finish() != load<u64>(data + header::checksum)) {
        return refuse(reason::checksum, "the package's checksum is wrong: it has changed since it was built");
    }
    return failed;
}

/// Never destroyed, since a package in a static variable may outlive any other. A template, as `load_image` is.
template <class = void>
const schema_tables* lasting_tables(std::string_view encoded) {
    schema_tables* parsed = new schema_tables;
    if (schema_parser::parse(encoded, *parsed)) std::abort();
    return parsed;
}

/// The tables of the schema that generated code carries, parsed on first use.
template <class Schema>
const schema_tables& tables_of() {
    static const auto* const tables = lasting_tables({object_at<char>(Schema::encoded), sizeof Schema::encoded});
    return *tables;
}

}  // namespace polyglot::detail

#endif
