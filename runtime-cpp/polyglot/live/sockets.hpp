// The few socket calls that live updates need, alike on POSIX and Windows.
#ifndef POLYGLOT_LIVE_SOCKETS_HPP
#define POLYGLOT_LIVE_SOCKETS_HPP

#include <cstddef>
#include <cstdint>

#ifdef _WIN32
// Declared as windows.h declares them. Winsock is loaded by name, so none of its macros leak and nothing need be linked.
struct HINSTANCE__;
extern "C" {
__declspec(dllimport) HINSTANCE__* __stdcall LoadLibraryA(const char*);
__declspec(dllimport) std::intptr_t(__stdcall* __stdcall GetProcAddress(HINSTANCE__*, const char*))();
}
#else
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#endif

namespace polyglot::detail::net {

#ifdef _WIN32

using handle = std::uintptr_t;

struct address {
    int ai_flags, ai_family, ai_socktype, ai_protocol;
    std::size_t ai_addrlen;
    char* ai_canonname;
    void* ai_addr;
    address* ai_next;
};

template <class Result, class... Arguments>
Result winsock(const char* name, Arguments... arguments) noexcept {
    static HINSTANCE__* const library = ::LoadLibraryA("ws2_32.dll");
    const auto untyped = reinterpret_cast<void (*)()>(::GetProcAddress(library, name));
    return reinterpret_cast<Result(__stdcall*)(Arguments...)>(untyped)(arguments...);
}

inline address* resolve(const char* host, const char* port) noexcept {
    static std::uint64_t details[64];
    static const int not_started = winsock<int>("WSAStartup", std::uint16_t{0x202}, +details);
    address hints{}, *found = nullptr;
    hints.ai_socktype = 1;
    return not_started || winsock<int>("getaddrinfo", host, port, &hints, &found) ? nullptr : found;
}

inline void forget(address* found) noexcept { winsock<void>("freeaddrinfo", found); }

inline handle start_connecting(const address& to) noexcept {
    constexpr unsigned long set_non_blocking = 0x8004667E;
    const handle made = winsock<handle>("socket", to.ai_family, to.ai_socktype, to.ai_protocol);
    unsigned long on = 1;
    winsock<int>("ioctlsocket", made, set_non_blocking, &on);
    winsock<int>("connect", made, to.ai_addr, static_cast<int>(to.ai_addrlen));
    return made;
}

inline bool is_ready(handle connection, bool to_send, int milliseconds) noexcept {
    struct {
        handle connection;
        short wanted, found;
    } watched{connection, static_cast<short>(to_send ? 0x10 : 0x100), 0};
    return winsock<int>("WSAPoll", &watched, 1ul, milliseconds) != 0;
}

inline std::ptrdiff_t send_some(handle connection, const char* data, std::size_t size) noexcept {
    return winsock<int>("send", connection, data, static_cast<int>(size), 0);
}

inline std::ptrdiff_t receive_some(handle connection, char* data, std::size_t size) noexcept {
    return winsock<int>("recv", connection, data, static_cast<int>(size), 0);
}

inline void hang_up(handle connection) noexcept { winsock<int>("closesocket", connection); }

#else

using handle = int;
using address = ::addrinfo;

inline address* resolve(const char* host, const char* port) noexcept {
    address hints{}, *found = nullptr;
    hints.ai_socktype = SOCK_STREAM;
    return ::getaddrinfo(host, port, &hints, &found) ? nullptr : found;
}

inline void forget(address* found) noexcept { ::freeaddrinfo(found); }

inline handle start_connecting(const address& to) noexcept {
    const handle made = ::socket(to.ai_family, to.ai_socktype, to.ai_protocol);
    ::fcntl(made, F_SETFD, FD_CLOEXEC);
    ::fcntl(made, F_SETFL, O_NONBLOCK);
#ifdef SO_NOSIGPIPE
    const int on = 1;
    ::setsockopt(made, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
    ::connect(made, to.ai_addr, to.ai_addrlen);
    return made;
}

inline bool is_ready(handle connection, bool to_send, int milliseconds) noexcept {
    ::pollfd watched{connection, static_cast<short>(to_send ? POLLOUT : POLLIN), 0};
    return connection < 0 || ::poll(&watched, 1, milliseconds) > 0;
}

inline std::ptrdiff_t send_some(handle connection, const char* data, std::size_t size) noexcept {
#ifdef MSG_NOSIGNAL
    return ::send(connection, data, size, MSG_NOSIGNAL);
#else
    return ::send(connection, data, size, 0);
#endif
}

inline std::ptrdiff_t receive_some(handle connection, char* data, std::size_t size) noexcept {
    return ::recv(connection, data, size, 0);
}

inline void hang_up(handle connection) noexcept { ::close(connection); }

#endif

}  // namespace polyglot::detail::net

#endif
