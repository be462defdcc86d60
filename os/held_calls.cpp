#include "os/held_calls.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <bit>

#include "base/text.hpp"

namespace stet::os {
namespace {

#ifdef __aarch64__
constexpr std::uint32_t native_calls = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t native_calls = AUDIT_ARCH_X86_64;
#endif

}  // namespace

result<descriptor> held_calls::hold(const std::vector<int>& numbers) {
  auto left = static_cast<std::uint8_t>(numbers.size());
  std::vector<sock_filter> program = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, native_calls, 0, static_cast<std::uint8_t>(left + 1)),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const int number : numbers)
    program.push_back(
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<std::uint32_t>(number), left--, 0));
  program.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  program.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF));
  const sock_fprog filter{static_cast<std::uint16_t>(program.size()), program.data()};
  // The last flag is there to be refused by kernels that could hold a call but not let it go on.
  constexpr auto flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
                         SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
  const auto install_with = [&](unsigned long more) {
    return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | more, &filter));
  };
  // Since Linux 5.19, a signal need not interrupt a call that is being answered.
  const auto install = [&] {
    const int made = install_with(SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);
    return made < 0 && errno == EINVAL ? install_with(0) : made;
  };
  descriptor calls(install());
  // Without the right to administer its namespace, a process must first give up `sudo`.
  if (!calls && errno == EACCES && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
    calls = descriptor(install());
  if (!calls) return system_error("hold", "its system calls");
  return calls;
}

held_calls::held_calls(descriptor calls) : calls_(std::move(calls)) {
  // SECCOMP_IOCTL_NOTIF_SET_FLAGS, since Linux 6.6: the caller hands over its core while it waits.
  if (calls_) ::ioctl(calls_.get(), SECCOMP_IOW(4, std::uint64_t), 1);
}

void held_calls::answer(const std::function<int(const seccomp_notif&)>& decide) {
  pollfd waiting{.fd = calls_.get(), .events = POLLIN};
  if (::poll(&waiting, 1, 0) <= 0) return;
  if ((waiting.revents & POLLIN) == 0) {
    calls_.close();
    return;
  }
  seccomp_notif call{};
  if (::ioctl(calls_.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  seccomp_notif_resp response{.id = call.id, .error = -decide(call)};
  if (response.error == 0) response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  ::ioctl(calls_.get(), SECCOMP_IOCTL_NOTIF_SEND, &response);
}

std::string read_from_caller(const seccomp_notif& call, std::uint64_t address, std::size_t most) {
  std::string bytes(most, '\0');
  const iovec here{bytes.data(), most};
  const iovec there{std::bit_cast<void*>(address), most};
  bytes.resize(std::max<ssize_t>(
      ::process_vm_readv(static_cast<pid_t>(call.pid), &here, 1, &there, 1, 0), 0));
  return bytes;
}

fs::path descriptor_of_caller(const seccomp_notif& call, std::uint64_t number) {
  return cat("/proc/", call.pid, "/fd/", static_cast<int>(number));
}

}  // namespace stet::os
