// Does with an open package all that a program could.
#ifndef FUZZ_READING_HPP
#define FUZZ_READING_HPP

#include <cstring>

#include "sample.hpp"

namespace fuzz {

/// Every value ends here, so that no read is optimised away.
inline volatile std::uint64_t sink;

inline void require(bool holds, const char* what) {
    if (holds) return;
    std::fprintf(stderr, "ERROR: broken promise: %s\n", what);
    std::abort();
}

/// Takes any value of a view or of an object. It does not follow pointers further than to their type.
template <class T>
void read(const T& value) {
    if constexpr (std::is_same_v<T, bool> || std::is_enum_v<T>) {
        sink = static_cast<std::uint64_t>(value);
    } else if constexpr (polyglot::detail::view_type<polyglot::detail::view_of<T>>) {
        polyglot::for_each_field(value, [](const auto&, const auto& field) { read(field); });
    } else if constexpr (requires { value->path; }) {
        if (value) read(value->path), read(value->bytes);
    } else if constexpr (std::is_pointer_v<T>) {
        if (value) read(polyglot::type_of(*value));
    } else if constexpr (requires { value.get(); }) {
        read(value.get());
    } else if constexpr (requires { value.has_value(); }) {
        if (value.has_value()) read(*value);
    } else if constexpr (requires { value.to_string(); }) {
        sink = value.to_string().size();
    } else if constexpr (requires { value.name(); }) {
        read(std::string_view(value.name()));
    } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
        sink = std::hash<std::string_view>()(value);
        if constexpr (requires { value.c_str(); }) sink = std::strlen(value.c_str());
    } else if constexpr (requires { typename T::key_type; }) {
        for (const auto& [key, item] : value) {
            read(key), read(item);
            if constexpr (std::is_pointer_v<decltype(value.find(key))>) {
                require(value.find(key) == &item, "a map finds each of its keys");
            }
        }
    } else if constexpr (requires { value.begin(); }) {
        for (const auto& item : value) read(item);
        if constexpr (requires { value.evaluate(0.0f); }) read(value.evaluate(0.5f)), read(value.evaluate(2.0f));
    } else {
        sink = std::hash<std::string_view>()({reinterpret_cast<const char*>(&value), sizeof value});
    }
}

template <class Found>
void read_matches(const Found& found) {
    for (const auto& view : found) read(&view);
}

/// A forged index may miss, so nothing is asked of the answers but that they can be read.
inline void look_up(const sample::package& package) {
    for (const sample::row& row : package.all<sample::row>()) {
        read(package.row_by_id(row.id)), read(package.row_by_tag(row.tag));
        read_matches(package.row_by_rank(row.rank));
        read_matches(package.row_by_rank_range(0, row.rank));
        read_matches(package.row_by_rate_range(row.rate.value_or(0), 9));
        read_matches(package.row_by_rank_tag(row.rank, row.tag));
        read_matches(package.row_by_number(row.number));
    }
    for (const sample::number& number : package.all<sample::number>()) {
        read(package.number_by_id(number.id));
        read_matches(package.number_by_id_range(1, number.id));
    }
    for (const sample::note& note : package.all<sample::note>()) read_matches(package.note_by_text(note.text));
    for (const char* path : {"", "rows/none", "numbers/3", "notes/99"}) read(package.find<sample::row>(path));
}

template <class View>
void read_all_of(const sample::package& package, sample::converter& convert) {
    for (const View& view : package.all<View>()) {
        read(view);
        read(package.find<View>(package.path_of(view)));
        polyglot::walk(view, [](const auto& met) { read(&met); });
        if constexpr (std::is_same_v<View, sample::world> || std::is_base_of_v<sample::unit, View>) {
            // Forged children may have two parents, or none that ends, and so cannot become a tree.
            if (const auto node = polyglot::model::try_from_view(view)) sink = (*node)->path().size();
        } else {
            read(*convert(view));
        }
    }
}

template <class... Views>
void read_all(const sample::package& package, polyglot::type_list<Views...>) {
    sample::converter convert;
    (read_all_of<Views>(package, convert), ...);
    look_up(package);
}

}  // namespace fuzz

#endif
