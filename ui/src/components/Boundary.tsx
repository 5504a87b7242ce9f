import { Component, type ReactNode } from "react";
import { explain } from "../backend/problem";
import { Failure } from "./states";

interface Props {
  /** The subject of "… could not be shown". */
  name: string;
  children: ReactNode;
}

interface State {
  cause: string | null;
}

/** Keeps a panel that fails to draw from taking its neighbours with it. */
export class Boundary extends Component<Props, State> {
  override state: State = { cause: null };

  static getDerivedStateFromError(error: unknown): State {
    return { cause: explain(error).message };
  }

  override render(): ReactNode {
    if (this.state.cause === null) return this.props.children;
    return (
      <Failure
        error={{ message: `${this.props.name} could not be shown.`, hint: this.state.cause }}
        retry={() => this.setState({ cause: null })}
        padded
      />
    );
  }
}
