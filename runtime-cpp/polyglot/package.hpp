// An open package.
#ifndef POLYGLOT_PACKAGE_HPP
#define POLYGLOT_PACKAGE_HPP

#include "description.hpp"
#include "detail/opener.hpp"
#include "detail/paths.hpp"
#include "source.hpp"

namespace polyglot {

enum class trust { none, full };

/// Views are valid until their package is destroyed; moving it keeps them. Any number of threads may read at once.
template <class Schema>
class basic_package {
public:
    /// The object with this path. Null if there is none, or if it is neither a T nor a subtype.
    template <class T>
    const T* find(std::string_view path) const noexcept {
        return detail::object_at<T>(detail::find_path(image_, family<T>(), path));
    }

    /// The objects of T and its subtypes, in file order: a `std::span<const T>` if T has no subtypes.
    template <class T>
    auto all() const noexcept {
        const detail::rows sections = family<T>();
        if constexpr (description<T>::id == description<T>::last_id) {
            const detail::section& objects = sections.count ? image_.sections[sections.first] : detail::no_section;
            return std::span<const T>(detail::object_at<T>(image_.data + objects.position), objects.count);
        } else {
            return family_range<T>(image_, sections);
        }
    }

    /// Takes a reference or a pointer. Empty for null, for an embedded struct, and for an object of another package.
    template <class T>
    std::string path_of(const T& view) const {
        const auto* object = detail::address(view);
        return detail::path_at(image_, family<std::remove_cvref_t<decltype(*object)>>(), object);
    }

    /// How many objects it holds.
    std::size_t size() const noexcept { return image_.count_in(image_.object_sections()); }

    std::span<const std::uint8_t> bytes() const noexcept { return {image_.data, image_.size}; }

    /// That of the package as stored and patched, before linking or conversion: what the next patch names.
    std::uint64_t checksum() const noexcept { return checksum_; }

    /// What the generated `open` and `open_trusted` call.
    template <class Package>
    static result<Package> load(source from, open_options options, trust level) {
        const bool trusted = level == trust::full;
        Package package;
        basic_package& self = package;
        detail::failure failed = detail::updates::load_image(std::move(from), options, detail::tables_of<Schema>(),
                                                             trusted, self.storage_, self.image_, self.checksum_);
        if (failed) return std::move(*failed);
        return package;
    }

protected:
    basic_package() = default;

    template <class T, class Member>
    POLYGLOT_INLINE const T* hashed(std::uint32_t index, Member member, std::string_view key) const noexcept {
        const auto key_of = [member](const detail::u8* object) {
            return (detail::object_at<T>(object)->*member).view();
        };
        return detail::object_at<T>(detail::find_hashed(image_.indexes[index], key, key_of));
    }

    template <class T>
    detail::sorted_search<T> sorted(std::uint32_t index) const noexcept {
        return detail::sorted_search<T>(index_range<T>(image_.indexes[index]));
    }

private:
    template <class T>
    detail::rows family() const noexcept {
        static_assert(std::is_same_v<typename description<T>::schema, Schema>, "the type is of another schema");
        return image_.sections_of(description<T>::id, description<T>::last_id);
    }

    detail::storage storage_;
    detail::image image_;
    std::uint64_t checksum_ = 0;
};

}  // namespace polyglot

#endif
