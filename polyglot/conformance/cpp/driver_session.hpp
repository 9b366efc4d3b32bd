// Answers the harness's requests. Each reply is some lines of JSON, and then an empty line.
#ifndef POLYGLOT_DRIVER_SESSION_HPP
#define POLYGLOT_DRIVER_SESSION_HPP

#include "driver_readings.hpp"

namespace polyglot::conformance {

/// As `Request` in witness.py.
enum class request { open, read_views, read_objects, announce, find, look_up, probe, arithmetic, end };

template <class Package, class Schema>
class session {
public:
    using printer = basic_printer<session>;

    session(result<Package> (*open)(source, open_options), void (*look_up)(session&, std::uint32_t, bool),
            void (*probe_field)(session&, std::uint32_t))
        : open_(open), look_up_(look_up), probe_(probe_field), out_(*this) {}

    void run() {
        for (std::uint64_t code = 0; read_number(code);) serve(static_cast<request>(code));
    }

    const Package& opened() const { return *package_; }

    template <class T>
    std::string path_of(const T& value) {
        if constexpr (detail::object_type<T>) {
            const void* origin = origins_.at(&value, 0);
            return origin ? path_by_id(type_of(value).id(), origin) : "(an object that no view gave)";
        } else {
            return package_->path_of(value);
        }
    }

    /// The next word of the request, as the key of a lookup or a map.
    template <class T>
    T key() {
        if constexpr (std::is_pointer_v<T>) {
            return package_->template find<std::remove_cvref_t<decltype(*T())>>(text());
        } else if constexpr (std::is_same_v<T, std::string_view>) {
            return texts_[next_text_++ % std::size(texts_)] = text();
        } else if constexpr (std::is_floating_point_v<T>) {
            return std::bit_cast<T>(key<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>());
        } else if constexpr (std::is_same_v<T, fixed>) {
            return fixed::from_millionths(key<std::int64_t>());
        } else if constexpr (std::is_class_v<T>) {
            return T::from_id(key<std::uint16_t>());
        } else {
            return static_cast<T>(number());
        }
    }

    template <class Found>
    void print_found(const Found& found) {
        out_.open();
        if constexpr (std::is_pointer_v<Found>) {
            if (found) out_.item(path_of(*found));
        } else {
            for (const auto& view : found) out_.item(path_of(view));
        }
        out_.close();
    }

    void probe(const curve& keys) { out_.print(keys.evaluate(key<float>())); }

    template <class Key, class Value>
    void probe(const map<Key, Value>& entries) {
        const Value* found = entries.find(key<typename map<Key, Value>::key_type>());
        found ? out_.items(*found) : out_.items();
    }

private:
    enum class step { convert, print_view, print_object };

    /// What is done for each struct, by id.
    struct handlers {
        void (session::*each)(step);
        void (session::*find)();
        std::string (session::*path)(const void*);
    };

    template <class... Views>
    static const handlers* table(type_list<Views...>) {
        static constexpr handlers all[] = {{&session::each<Views>, &session::find<Views>, &session::path<Views>}...,
                                           {}};
        return all;
    }

    static const handlers* table() { return table(typename Schema::types()); }

    std::string path_by_id(std::uint32_t id, const void* view) { return (this->*table()[id].path)(view); }

    template <class View>
    std::string path(const void* view) {
        return package_->path_of(static_cast<const View*>(view));
    }

    template <class View>
    void find() {
        out_.print(key<const View*>());
    }

    template <class View>
    void each(step what) {
        for (const View& view : package_->template all<View>()) {
            if (type_of(view).id() != description<View>::id) break;  // Subtypes come last, and have their own turn.
            if (announcing_) out_.put('@'), out_.quoted(path_of(view)), out_.put('\n'), out_.flush();
            if (what == step::print_view) {
                out_.items(path_of(view), type_of(view).name(), view);
            } else if (const auto* object = converter_(view); what == step::print_object) {
                out_.items(path_of(view), type_of(*object).name(), *object);
            } else {
                origins_.at(object, 0) = const_cast<View*>(&view);
                continue;
            }
            out_.put('\n');
        }
    }

    void for_all(step what) {
        for (const handlers* one = table(); one->each; ++one) (this->*one->each)(what);
    }

    void open_package() {
        const std::string path = text();
        open_options options;
        for (source_list* paths : {&options.patches, &options.dependencies}) {
            for (std::uint64_t left = number(); left; --left) paths->add(text());
        }
        package_ = open_(path, std::move(options));
    }

    void serve(request asked) {
        switch (asked) {
            case request::open:
                open_package();
                package_ ? out_.items("ok", "")
                         : out_.items(name_of(package_.error().reason), package_.error().message);
                break;
            case request::read_views: return for_all(step::print_view);
            case request::read_objects:
                for_all(step::convert);
                for_all(step::print_object);
                converter_.release();
                origins_ = {};
                return;
            case request::announce: announcing_ = true; return;
            case request::find: (this->*table()[key<std::uint32_t>()].find)(); break;
            case request::look_up: {
                const auto index = key<std::uint32_t>();
                look_up_(*this, index, key<bool>());
                break;
            }
            case request::probe: probe_(*this, key<std::uint32_t>()); break;
            case request::arithmetic: {
                const fixed a = key<fixed>(), b = key<fixed>();
                out_.items(a + b, a - b, a * b, a / b, -a, a.to_string());
                break;
            }
            case request::end: return out_.put('\n'), out_.flush();
        }
        out_.put('\n');
        if (announcing_) out_.flush();
    }

    result<Package> (*open_)(source, open_options);
    void (*look_up_)(session&, std::uint32_t, bool);
    void (*probe_)(session&, std::uint32_t);
    result<Package> package_ = error();
    converter<Schema> converter_;
    detail::identity_map origins_;  ///< The view that each object came from.
    std::string texts_[detail::limits::index_fields + 1];
    std::size_t next_text_ = 0;
    bool announcing_ = false;  ///< Whether to name each object before reading it, to find which one crashes.
    printer out_;
};

}  // namespace polyglot::conformance

#endif
