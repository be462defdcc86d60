import { changeTeam, hasChosenTeam, signInTerms, signOut } from "../api/session";
import { Icon } from "../parts/icon";

/** "Change team" and "Sign out", or nothing on a server that needs no sign-in. */
export function SignOutButtons({ look = "" }: { look?: "" | "plain" }) {
  if (!signInTerms.required) return null;
  return (
    <>
      {hasChosenTeam() && (
        <button class={look} onClick={changeTeam}>
          <Icon name="change" /> Change team
        </button>
      )}
      <button class={look} onClick={() => signOut()}>
        <Icon name="leave" /> Sign out
      </button>
    </>
  );
}
