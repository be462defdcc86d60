import { changeTeam, hasChosenTeam, signInTerms, signOut } from "../api/session";
import { Icon } from "../parts/icon";

/** The ways out of a team. There are none where nobody has signed in. */
export function Leave({ look = "" }: { look?: "" | "plain" }) {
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
